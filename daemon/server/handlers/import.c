/* import: results from elsewhere. Each input's features are taken as it arrives, and the records
 * wait on the connection until one commit stores them all. */
#include "selector/graph_bytes.h"
#include "server/handlers/handlers.h"
#include "server/handlers/task.h"
#include "server/input.h"
#include "solve/smt_analysis.h"

#include <math.h>
#include <sodium.h>

enum { MAX_SOLVER_NAME = 200, MAX_FEATURES = 5000 };

static bool is_time(double seconds)
{
    return seconds >= 0 && seconds <= 1e9;
}

static bool suits(enum kind kind, enum verdict verdict)
{
    return verdict == VERDICT_UNKNOWN ||
           (verdict_is_decided(verdict) && (verdict >= VERDICT_TRUE) == (kind == KIND_C));
}

static int add_run(struct check_result *check, enum kind kind, const Vsel__Run *given,
                   struct error *error)
{
    int status = run_status_parse(given->status);
    if (!*given->solver || strlen(given->solver) + strlen(given->version) > MAX_SOLVER_NAME ||
        !g_utf8_validate(given->solver, -1, NULL) || !g_utf8_validate(given->version, -1, NULL))
        return error_set(error, -EINVAL, "a solver needs a name of 1 to %d bytes of UTF-8",
                         MAX_SOLVER_NAME);
    if (status < 0 || !suits(kind, run_status_verdict((enum run_status)status)) ||
        !is_time(given->cpu_s) || !is_time(given->wall_s))
        return error_set(error, -EINVAL, "the run of %s has no valid status or time",
                         given->solver);
    struct run run = {
        .solver = g_intern_string(given->solver),
        .version = g_intern_string(given->version),
        .status = (enum run_status)status,
        .trusted = run_status_solves((enum run_status)status),
        .cpu_s = given->cpu_s,
        .wall_s = given->wall_s,
        .peak_bytes = given->peak_bytes,
        .launch_probability = 1,
    };
    g_array_append_val(check->runs, run);
    return 0;
}

static int describe_row(const Vsel__ImportInput *given, struct record *record, struct error *error)
{
    const Vsel__Row *row = given->row;
    g_auto(GStrv) names = row ? g_strsplit(row->feature_names, "\n", MAX_FEATURES + 1) : NULL;
    if (!row || !*row->scenario || !row->n_features || g_strv_length(names) != row->n_features ||
        !g_utf8_validate(row->feature_names, -1, NULL) || !is_time(row->features_s))
        return error_set(error, -EINVAL,
                         "a row needs a scenario, a cost, and features with names in UTF-8");
    if (row->n_features > MAX_FEATURES)
        return error_set(error, -EINVAL, "a row can have at most %d features", MAX_FEATURES);
    g_autofree char *key = g_strjoin("\n", row->dataset, row->scenario, given->name, NULL);
    crypto_generichash(record->hash, sizeof record->hash, (uint8_t *)key, strlen(key), NULL, 0);
    record->kind = KIND_TABLE;
    record->logic = g_utf8_make_valid(row->scenario, -1);
    record->table_names = g_ref_string_new_intern(row->feature_names);
    record->feature_count = row->n_features;
    record->features = g_memdup2(row->features, row->n_features * sizeof *row->features);
    record->features_s = row->features_s;
    record->presolved = row->presolved;
    return 0;
}

static int describe_input(struct request *request, struct record *record, struct error *error)
{
    if (request->task && request->task->goal_count != 1)
        return error_set(error, -EINVAL, "an imported task has one property and one part");
    if (request->task) {
        struct report report = report_of_c_goal(request->task->goals);
        journal_describe(record, &report);
        return 0;
    }
    struct smt_analysis analysis;
    int r = smt_analysis(g_steal_pointer(&request->script), request->config, NULL,
                         SMT_ANALYSIS_KEY | SMT_ANALYSIS_GRAPH, &analysis, error);
    g_autoptr(GBytes) graph = graph_to_bytes(analysis.graph);
    struct report report = {.logic = analysis.logic,
                            .graph = graph,
                            .graph_s = analysis.graph_s,
                            .features = analysis.features,
                            .features_s = analysis.features_s,
                            .bytes = analysis.bytes};
    memcpy(report.key, analysis.key, sizeof report.key);
    journal_describe(record, &report);
    smt_analysis_done(&analysis);
    return r;
}

static int make_record(struct request *request, struct error *error)
{
    bool is_row = request->message->body_case == VSEL__REQUEST__BODY_IMPORT_ROW;
    const Vsel__ImportInput *given =
        is_row ? request->message->import_row : request->message->import_input;
    struct record *record =
        record_new(PURPOSE_IMPORT, request->owner, given->name, given->family, "");
    *(struct record **)request->state = record;
    int expected = *given->expected ? verdict_parse(given->expected) : VERDICT_UNKNOWN;
    if (expected < 0 || !suits(request->kind, (enum verdict)expected) || !is_time(given->limit_s) ||
        given->limit_s < 0.001 || !given->n_runs)
        return error_set(
            error, -EINVAL,
            "an input needs runs, a time limit, and an expected verdict of %s or unknown",
            request->kind == KIND_C ? "true, false" : "sat, unsat");
    if (given->fold < -1 || given->fold > FRAME_MAX_FOLDS)
        return error_set(error, -EINVAL, "there can be at most %d folds", FRAME_MAX_FOLDS);
    record->fold = given->fold;
    record->expected = (enum verdict)expected;
    record->limit_s = given->limit_s;
    record->untimed = given->untimed;
    record->cores = 1;

    g_array_set_size(record->checks, 1);
    struct check_result *check = &g_array_index(record->checks, struct check_result, 0);
    check_result_init(check);
    for (size_t i = 0; i < given->n_runs; i++) {
        int r = add_run(check, request->kind, given->runs[i], error);
        if (r < 0)
            return r;
    }
    check_result_conclude(check);
    if (check->verdict == VERDICT_CONFLICT && record->expected != VERDICT_UNKNOWN)
        check->verdict = record->expected; /* the others are simply wrong */
    return is_row ? describe_row(given, record, error) : describe_input(request, record, error);
}

static void stage(struct request *request)
{
    g_ptr_array_add(request->connection->staged, g_steal_pointer((struct record **)request->state));
    request_succeed(request);
}

static void take_input(struct request *request)
{
    request_work(request, make_record, stage);
}

static void start_input(struct request *request)
{
    if (request->kind == KIND_C)
        task_prepare(request, 0, take_input);
    else
        take_input(request);
}

static void release_input(struct request *request)
{
    record_free(*(struct record **)request->state);
}

const struct handler import_input_handler = {true, sizeof(struct record *), start_input,
                                             .release = release_input};

const struct handler import_row_handler = {false, sizeof(struct record *), take_input,
                                           .release = release_input};

static int write_all(struct request *request, struct database *db, struct error *error)
{
    const GPtrArray *records = *(GPtrArray **)request->state;
    Vsel__Imported imported = VSEL__IMPORTED__INIT;
    imported.dataset = request->message->import_commit->dataset;
    for (size_t i = 0; i < records->len; i++) {
        struct record *record = records->pdata[i];
        const struct check_result *check = &g_array_index(record->checks, struct check_result, 0);
        record->dataset = g_strdup(imported.dataset);
        int r = record_write(db, record, error);
        if (r < 0)
            return r;
        imported.inputs++;
        imported.runs += check->runs->len;
        imported.conflicts += check->verdict == VERDICT_CONFLICT;
    }
    request_reply(request, FRAME_REPLY(IMPORTED, imported, &imported));
    return 0;
}

static void start_commit(struct request *request)
{
    if (!input_check_dataset(request, request->message->import_commit->dataset))
        return;
    GPtrArray *records = g_ptr_array_new_with_free_func((GDestroyNotify)record_free);
    *(GPtrArray **)request->state = request->connection->staged;
    request->connection->staged = records;
    request_store(request, write_all, request_trim_and_succeed);
}

static void release_commit(struct request *request)
{
    g_clear_pointer((GPtrArray **)request->state, g_ptr_array_unref);
}

const struct handler import_commit_handler = {false, sizeof(GPtrArray *), start_commit,
                                              .release = release_commit};
