#include "store/audits.h"

void audits_write(struct database *db, const struct audit *audit)
{
    int64_t request = database_run(db, "SELECT id FROM requests WHERE uid = ?", "b", audit->uid,
                                   sizeof audit->uid);
    if (!request)
        return;
    for (size_t i = 0; i < audit->runs->len; i++) {
        struct run run = g_array_index(audit->runs, struct run, i);
        run.audit = true;
        run.launch_probability = audit->launch_probability;
        record_write_run(db, request, 1, &run, false);
    }
    if (audit->graph)
        record_write_graph(
            db, database_run(db, "SELECT input FROM requests WHERE id = ?", "i", request),
            audit->graph, audit->graph_s);
    if (audit->conflict)
        database_run(db,
                     "UPDATE checks SET verdict = 'conflict' WHERE request = ? AND position = 1",
                     "i", request);
    g_autoptr(GString) eligible = g_string_new(NULL);
    for (size_t i = 0; i < audit->eligible->len; i++) {
        struct configuration_id id = g_array_index(audit->eligible, struct configuration_id, i);
        g_string_append_printf(eligible, "%s %s%s\n", id.name, id.version,
                               id.flags ? id.flags : "");
    }
    database_run(db, "INSERT OR REPLACE INTO audits VALUES (?, ?, ?, ?, ?, ?, ?)", "isddisi",
                 request, audit->aim, audit->probability, audit->uniform_probability,
                 (int64_t)audit->lanes, eligible->str, audit->trial);
}

#define SINCE_CHANGE "(SELECT ifnull(max(request), 0) FROM vettings)"

uint64_t audits_since_change(struct database *db)
{
    return (uint64_t)database_run(db, "SELECT count(*) FROM audits WHERE request > " SINCE_CHANGE,
                                  "");
}

int64_t audits_uniform_since(struct database *db, uint32_t count)
{
    return database_run(db,
                        "SELECT max(" SINCE_CHANGE ", ifnull((SELECT request FROM audits"
                        " WHERE aim = 'uniform' ORDER BY request DESC LIMIT 1 OFFSET ?), 0))",
                        "i", (int64_t)count);
}
