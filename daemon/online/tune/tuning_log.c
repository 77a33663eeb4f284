/* What a tuning reads from the run log and writes to it. */
#include "online/tune/tuning_internal.h"

#include "selector/selector_file.h"
#include "solve/kinds.h"

/* No selector is trained on it: most of its configurations have not been tested. */
#define TRIALS_DATASET "tuning-trials"

static void fail(struct tuning *tuning, const char *why)
{
    tuning->result.has_failed = true;
    tuning_give_up(tuning, why);
}

static void on_stored(void *data, int result, const struct error *error)
{
    if (result < 0)
        fail(data, error->message);
    tuning_release(data);
}

static void submit(struct tuning *tuning, store_work work, store_done done)
{
    tuning->holds++;
    store_submit(tuning->site.context->store, work, done, tuning);
}

static int read_runs(struct database *db, void *data, struct error *error)
{
    struct tuning *tuning = data;
    size_t searched = tuning->goals->len;
    for (size_t i = 0; i < searched + tuning->set_aside->len; i++) {
        const struct tuning_goal *goal =
            i < searched ? tuning->goals->pdata[i] : tuning->set_aside->pdata[i - searched];
        g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(struct run));
        sqlite3_stmt *rows =
            database_query(db,
                           "SELECT requests.id FROM inputs JOIN requests ON input = inputs.id "
                           "WHERE kind = ? AND hash = ? AND purpose = 'collect'",
                           "sb", kind_name(goal->report.kind), goal->report.key, (size_t)KEY_BYTES);
        while (database_next(db, rows))
            record_read_runs(db, sqlite3_column_int64(rows, 0), 1, runs);
        for (size_t r = 0; r < runs->len; r++)
            g_array_append_vals(tuning->recalled,
                                &(struct recalled_run){i, g_array_index(runs, struct run, r)}, 1);
    }
    return tuning->order.dataset ? record_check_dataset(db, tuning->order.dataset, false, error)
                                 : 0;
}

void tuning_recall(struct tuning *tuning)
{
    submit(tuning, read_runs, on_stored);
}

/* Takes over the runs. */
static void log_runs(struct tuning *tuning, const struct tuning_goal *goal, GArray *runs,
                     const char *dataset, bool is_for_training)
{
    const struct tuning_input *source = goal->source;
    struct record *record =
        record_new(PURPOSE_COLLECT, source->owner, source->name, source->family, "");
    journal_describe(record, &goal->report);
    record->dataset = g_strdup(dataset);
    record->planned = is_for_training;
    record->expected = goal->report.expected;
    record->limit_s = tuning->order.limit_s;
    record->cores = 1;
    struct check_result check = {.runs = runs};
    check_result_conclude(&check);
    g_array_append_val(record->checks, check);
    run_log_write(tuning->site.log, record);
}

void tuning_log_trial(struct tuning *tuning, const struct tuning_goal *goal, const struct run *run)
{
    if (tuning->order.dataset)
        log_runs(tuning, goal, g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *run), run, 1),
                 TRIALS_DATASET, false);
}

static GArray *list_runs(const struct tuning *tuning, size_t goal)
{
    const GArray *served = ((struct tuning_goal *)tuning->goals->pdata[goal])->runs,
                 *finalists = tuning->result.finalists;
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(struct run));
    for (size_t i = 0; i < served->len; i++)
        if (g_array_index(served, struct run, i).trusted)
            g_array_append_val(runs, g_array_index(served, struct run, i));
    size_t winners = runs->len;
    for (size_t i = 0; i < finalists->len; i++) {
        const struct finalist *finalist = &g_array_index(finalists, struct finalist, i);
        const struct run *tried = search_run(tuning->search, finalist->tried_as, goal);
        if (!tried ||
            (winners && g_array_index(runs, struct run, 0).solver == finalist->configuration->name))
            continue;
        struct run run = *tried;
        enum verdict only = finalist->configuration->only, said = run_status_verdict(run.status);
        run.solver = finalist->configuration->name;
        run.flags = finalist->configuration->all_flags;
        run.status = only && said && said != only ? RUN_UNKNOWN : run.status;
        run.trusted &= run_status_solves(run.status);
        run.audit = !tuning->order.dataset;
        run.launch_probability = 1;
        g_array_append_val(runs, run);
    }
    return runs;
}

static void on_trained(void *owner, const struct review_result *result, const char *failure)
{
    struct tuning *tuning = owner;
    g_autofree char *folder = selectors_folder(tuning->site.selectors);
    struct error error;
    if (!result) {
        fail(tuning, failure);
    } else {
        /* Equal selectors share a file. */
        if (g_strcmp0(tuning->trained.file, result->next.file) != 0)
            tuning_discard_selector(tuning);
        g_free((char *)tuning->trained.file);
        g_clear_pointer(&tuning->rival, selector_unref);
        tuning->trained = (struct selector_entry){.file = g_strdup(result->next.file),
                                                  kind_name(tuning->result.kind),
                                                  g_intern_string(result->next.method),
                                                  "",
                                                  result->next.instances,
                                                  .automatic = !tuning->order.dataset};
        if (selector_open(folder, tuning->trained.file, kind_feature_names, &tuning->rival,
                          &error) < 0)
            fail(tuning, error.message);
    }
    tuning->spent_s += tuning->site.reviewer.close(g_steal_pointer(&tuning->training));
    tuning_wake(tuning);
}

static int do_nothing(struct database *db, void *data, struct error *error)
{
    (void)db, (void)data, (void)error;
    return 0;
}

static void on_logged(void *data, int result, const struct error *error)
{
    struct tuning *tuning = data;
    g_autoptr(GArray) unseen = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (size_t i = 0; i < tuning->set_aside->len; i++)
        g_array_append_vals(unseen, ((struct tuning_goal *)tuning->set_aside->pdata[i])->report.key,
                            1);
    const struct reviewer *reviewer = &tuning->site.reviewer;
    if (result == 0 && !tuning->is_closed)
        tuning->training =
            reviewer->start(reviewer->self,
                            (struct review_order){tuning->result.kind, &tuning->group,
                                                  tuning_priority(tuning), unseen},
                            on_trained, tuning);
    on_stored(tuning, result, error);
}

/* The trainer starts once the store has come to the end of its queue. */
void tuning_train(struct tuning *tuning)
{
    /* The daemon's own runs are in no data set, and so would not replace those that it has logged
     * already. */
    size_t from =
        tuning->stage == TUNING_RETRAIN && !tuning->order.dataset ? tuning->result.searched : 0;
    for (size_t i = from; i < tuning->goals->len; i++)
        if (i < tuning->result.searched || search_is_filled(tuning->search, i))
            log_runs(tuning, tuning->goals->pdata[i], list_runs(tuning, i), tuning->order.dataset,
                     true);
    submit(tuning, do_nothing, on_logged);
}

static int delete_runs(struct database *db, void *data, struct error *error)
{
    (void)error;
    const struct tuning *tuning = data;
    const GArray *finalists = tuning->result.finalists;
    for (size_t i = 0; i < finalists->len; i++) {
        const struct configuration *configuration =
            g_array_index(finalists, struct finalist, i).configuration;
        if (!tuning_serves(tuning, configuration))
            database_run(db,
                         "DELETE FROM runs WHERE solver IN (SELECT id FROM solvers WHERE name = ?) "
                         "AND request IN (SELECT requests.id FROM requests LEFT JOIN datasets ON "
                         "datasets.id = dataset WHERE purpose = 'collect' AND datasets.name IS ?)",
                         "ss", configuration->name, tuning->order.dataset);
    }
    return 0;
}

void tuning_retract(struct tuning *tuning, const char *why)
{
    tuning_give_up(tuning, why);
    submit(tuning, delete_runs, on_stored);
}

static int write_promotion(struct database *db, void *data, struct error *error)
{
    (void)error;
    struct tuning *tuning = data;
    struct tuning_result *result = &tuning->result;
    if (!tuning->order.dataset && rollout_read(db, result->kind).frozen)
        return 0;
    struct decision decision = {
        .kind = result->kind,
        .action = ACTION_PROMOTE,
        .selector = catalog_add_selector(db, &tuning->trained),
        .automatic = tuning->trained.automatic,
        .reason = "it was tuned, and is faster on checks that the search has not seen",
        .ab_test = {.instances = result->set_aside,
                    .par2 = result->before.par2_s,
                    .rival_par2 = result->after.par2_s,
                    .unsolved = result->set_aside - result->before.solved,
                    .rival_unsolved = result->set_aside - result->after.solved}};
    rollout_decide(db, &decision, NULL);
    tuning->trained.id = decision.selector;
    tuning->swap = selectors_read_decided(tuning->site.selectors, db);
    return 0;
}

static void on_promoted(void *data, int result, const struct error *error)
{
    struct tuning *tuning = data;
    if (result == 0) {
        tuning->result.selector = tuning->trained.id;
        selectors_apply_swap(tuning->site.selectors, g_steal_pointer(&tuning->swap));
    }
    selector_swap_free(g_steal_pointer(&tuning->swap));
    on_stored(tuning, result, error);
}

void tuning_promote(struct tuning *tuning)
{
    submit(tuning, write_promotion, on_promoted);
}

void tuning_discard_selector(struct tuning *tuning)
{
    if (tuning->trained.file)
        selectors_discard_file(tuning->site.selectors, tuning->trained.file);
}
