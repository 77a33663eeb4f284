#include "server/input.h"

#include "base/clock.h"

#include <math.h>
#include <sodium.h>

enum { MAX_DATASET_NAME = 200 };

#define MAX_TIMEOUT_S 1e9

struct logging {
    struct server *server;
    struct record *record;
};

void input_read(struct request *request, const struct solver *only)
{
    double started_s = clock_now_s();
    request->task = smt_task_new(g_steal_pointer(&request->script), request->config, only);
    request->features_s = clock_now_s() - started_s;
}

void input_describe(const struct request *request, struct record *record)
{
    const struct smt_task *task = request->task;
    const GString *text = task->script->text;
    crypto_generichash(record->hash, sizeof record->hash, (const uint8_t *)text->str, text->len,
                       NULL, 0);
    record->kind = SMT_KIND;
    record->logic = g_strdup(task->logic);
    record->bytes = text->len;
    record->feature_names = smt_feature_names();
    record->features = g_memdup2(task->features, smt_feature_count() * sizeof *task->features);
    record->features_s = request->features_s;
}

bool input_check_timeout(struct request *request, double timeout_s)
{
    bool good = timeout_s == 0 || (timeout_s >= 0.001 && timeout_s <= MAX_TIMEOUT_S);
    if (!good)
        request_refuse(request, "a time limit must be from 0.001 to %g seconds", MAX_TIMEOUT_S);
    return good;
}

bool input_check_dataset(struct request *request, const char *name)
{
    bool good = *name && strlen(name) <= MAX_DATASET_NAME && g_utf8_validate(name, -1, NULL);
    if (!good)
        request_refuse(request, "a data set needs a name of 1 to %d bytes of UTF-8",
                       MAX_DATASET_NAME);
    return good;
}

double input_limit_s(const struct request *request, double timeout_s)
{
    double site_s = request->config->settings.timeout_s;
    return timeout_s > 0 && site_s > 0 ? fmin(timeout_s, site_s) : fmax(timeout_s, site_s);
}

unsigned input_cores(const struct request *request, unsigned cores)
{
    return cores ? MIN(cores, request->config->settings.cores) : request->config->settings.cores;
}

struct race_setup input_race_setup(struct request *request, double limit_s, unsigned memory_mib)
{
    const struct settings *settings = &request->config->settings;
    unsigned site_mib = settings->run_memory_mib ? settings->run_memory_mib : settings->memory_mib;
    return (struct race_setup){
        .task = request->task,
        .candidates = request->task->candidates->len,
        .budget = &request->server->budget,
        .processes = &request->server->processes,
        .group = &request->connection->group,
        .cores = 1,
        .limit_s = limit_s,
        .memory_bytes = (memory_mib ? MIN(memory_mib, site_mib) : site_mib) * MIB,
    };
}

const struct check *input_add_fault(const struct request *request, struct record *record)
{
    GArray *checks = record->checks;
    if (!request->task->fault ||
        (checks->len &&
         g_array_index(checks, struct check, checks->len - 1).verdict == VERDICT_ERROR))
        return NULL;
    struct check check;
    check_init(&check);
    check.verdict = VERDICT_ERROR;
    check.reason = g_strdup(request->task->fault);
    g_array_append_val(checks, check);
    return &g_array_index(checks, struct check, checks->len - 1);
}

void input_finish(struct request *request)
{
    bool idle = !request->task->steps->len && !request->task->fault;
    request_finish(request, VSEL__DONE__CODE__OK,
                   idle ? "the script has no check-sat, so there is nothing to decide" : "");
}

static int write_record(struct database *db, void *data, struct error *error)
{
    return record_write(db, ((struct logging *)data)->record, error);
}

static void on_written(void *data, int result, const struct error *error)
{
    g_autofree struct logging *logging = data;
    server_set_problem(logging->server, PROBLEM_LOG, result < 0 ? error->message : NULL);
    record_free(logging->record);
}

void input_log(struct server *server, struct record *record)
{
    if (!record || !record->checks->len) {
        record_free(record);
        return;
    }
    struct logging *logging = g_new(struct logging, 1);
    *logging = (struct logging){server, record};
    store_submit(server->store, write_record, on_written, logging);
}
