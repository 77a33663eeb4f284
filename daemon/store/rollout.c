#include "store/rollout.h"

enum {
    FIRST_REQUESTS = 150, /* before there is a first challenger */
    EARLY_WINDOW = 50,    /* audits */
    LEAST_WINDOW = 200,
    MAX_WINDOW = 2000,
    WINDOW_PART = 6, /* of the challenger's instances */
    MAX_SELECTORS_KEPT = 8,
};

static const char *const action_names[ACTION_COUNT] = {"wait",     "start",  "promote", "reject",
                                                       "rollback", "import", "freeze",  "thaw"};

const char *action_name(enum action action)
{
    return action_names[action];
}

int action_parse(const char *name)
{
    for (int action = 0; action < ACTION_COUNT; action++)
        if (g_ascii_strcasecmp(name, action_names[action]) == 0)
            return action;
    return -EINVAL;
}

struct rollout rollout_read(struct database *db, enum kind kind)
{
    struct rollout rollout = {0};
    sqlite3_stmt *rows = database_query(
        db,
        "SELECT models.id, (SELECT id FROM models AS old WHERE old.id = models.replaced),"
        " challenger, watching, frozen, trial, since, looks FROM (SELECT ? AS kind)"
        " LEFT JOIN courses USING (kind) LEFT JOIN (SELECT * FROM models WHERE active) AS models"
        " USING (kind)",
        "s", kind_name(kind));
    while (database_next(db, rows))
        rollout =
            (struct rollout){sqlite3_column_int64(rows, 0), sqlite3_column_int64(rows, 1),
                             sqlite3_column_int64(rows, 2), sqlite3_column_int(rows, 3),
                             sqlite3_column_int(rows, 4),   sqlite3_column_int64(rows, 5),
                             sqlite3_column_int64(rows, 6), (unsigned)sqlite3_column_int(rows, 7)};
    return rollout;
}

int64_t rollout_front(struct database *db)
{
    return database_run(db, "SELECT max(request) FROM audits", "");
}

/* A window grows with what the incumbent may already know, since smaller gains are left. */
bool rollout_is_due(struct database *db, enum kind kind)
{
    struct rollout rollout = rollout_read(db, kind);
    if (rollout.frozen)
        return false;
    if (!rollout.challenger && !rollout.watching)
        return database_run(
                   db,
                   "SELECT count(*) FROM (SELECT 1 FROM requests JOIN inputs"
                   " ON inputs.id = input WHERE requests.id > ? AND requests.id <= ? AND kind = ?"
                   " AND planned AND purpose = 'solve' LIMIT ?)",
                   "iisi", rollout.since, rollout_front(db), kind_name(kind),
                   (int64_t)FIRST_REQUESTS) == FIRST_REQUESTS;
    int64_t known =
        database_run(db, "SELECT instances FROM models WHERE id = ?", "i", rollout.challenger);
    int64_t window = rollout.looks ? CLAMP(known / WINDOW_PART, LEAST_WINDOW, MAX_WINDOW)
                                         << (rollout.looks - 1)
                                   : EARLY_WINDOW;
    return database_run(db, "SELECT count(*) FROM audits WHERE trial = ? AND request > ?", "ii",
                        rollout.trial, rollout.since) >= window;
}

static void store_decision(struct database *db, struct decision *decision)
{
    decision->created = g_get_real_time() / G_USEC_PER_SEC;
#define X(name) , decision->ab_test.name
    decision->id = database_run(
        db,
        "INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?,"
        " ?) RETURNING id",
        "isskkisdddddddddddd", decision->created, kind_name(decision->kind),
        action_name(decision->action), decision->selector, decision->incumbent,
        (int64_t)decision->automatic, decision->reason AB_TEST_FIGURES(X));
#undef X
}

static void carry_out(struct database *db, const struct decision *decision, struct rollout *rollout)
{
    enum action action = decision->action;
    if (action == ACTION_PROMOTE && decision->selector != rollout->incumbent)
        database_run(db, "UPDATE models SET replaced = ? WHERE id = ?", "ki", rollout->incumbent,
                     decision->selector);
    if (action == ACTION_PROMOTE || action == ACTION_ROLL_BACK)
        database_run(db, "UPDATE models SET active = (id = ?) WHERE kind = ?", "is",
                     decision->selector, kind_name(decision->kind));
    if (action == ACTION_FREEZE || action == ACTION_THAW)
        rollout->frozen = action == ACTION_FREEZE;
    else if (action != ACTION_IMPORT && !(action == ACTION_REJECT && !rollout->looks))
        rollout->watching = action == ACTION_PROMOTE && decision->selector;
    if (decision->automatic || decision->selector == rollout->challenger)
        rollout->challenger = 0;
}

int64_t rollout_decide(struct database *db, struct decision *decision,
                       const struct selector_entry *next)
{
    if (decision->action == ACTION_WAIT)
        return database_run(db, "UPDATE courses SET looks = looks + 1 WHERE kind = ?", "s",
                            kind_name(decision->kind));
    struct rollout rollout = rollout_read(db, decision->kind);
    decision->incumbent = rollout.incumbent;
    carry_out(db, decision, &rollout);
    int64_t added = next ? catalog_add_selector(db, next) : 0;
    if (decision->action == ACTION_START || decision->action == ACTION_IMPORT)
        decision->selector = added;
    store_decision(db, decision);
    database_run(db,
                 "INSERT OR REPLACE INTO courses VALUES"
                 " (?, ?, ?, ?, ?, coalesce(?, (SELECT max(id) FROM requests), 0), 0)",
                 "sikiik", kind_name(decision->kind), (int64_t)rollout.frozen,
                 added ? added : rollout.challenger, (int64_t)rollout.watching, decision->id,
                 decision->until);
    return added;
}

void rollout_decisions(struct database *db, int64_t selector, uint32_t limit,
                       void (*visit)(const struct decision *decision, void *data), void *data)
{
    sqlite3_stmt *rows =
        database_query(db,
                       "SELECT * FROM (SELECT * FROM decisions WHERE ?1 IN (0, model, incumbent)"
                       " ORDER BY id DESC LIMIT ?2) ORDER BY id",
                       "ii", selector, (int64_t)limit);
    while (database_next(db, rows)) {
        struct decision decision = {
            .id = sqlite3_column_int64(rows, 0),
            .created = sqlite3_column_int64(rows, 1),
            .kind = (enum kind)MAX(kind_parse(database_text(rows, 2)), 0),
            .action = (enum action)MAX(action_parse(database_text(rows, 3)), 0),
            .selector = sqlite3_column_int64(rows, 4),
            .incumbent = sqlite3_column_int64(rows, 5),
            .automatic = sqlite3_column_int(rows, 6),
        };
        g_strlcpy(decision.reason, database_text(rows, 7), sizeof decision.reason);
        int column = 8;
#define X(name) decision.ab_test.name = sqlite3_column_double(rows, column++);
        AB_TEST_FIGURES(X)
#undef X
        visit(&decision, data);
    }
}

void rollout_forget_selectors(struct database *db, GPtrArray *files)
{
    sqlite3_stmt *rows = database_query(
        db,
        "DELETE FROM models WHERE automatic AND NOT active"
        " AND id NOT IN (SELECT id FROM models WHERE automatic ORDER BY id DESC LIMIT ?)"
        " AND id NOT IN (SELECT ifnull(replaced, 0) FROM models WHERE active)"
        " AND id NOT IN (SELECT ifnull(challenger, 0) FROM courses) RETURNING file",
        "i", (int64_t)MAX_SELECTORS_KEPT);
    while (database_next(db, rows))
        g_ptr_array_add(files, g_strdup(database_text(rows, 0)));
    for (guint i = files->len; i-- > 0;) /* equal selectors share a file */
        if (catalog_has_selector_file(db, files->pdata[i]))
            g_ptr_array_remove_index_fast(files, i);
}
