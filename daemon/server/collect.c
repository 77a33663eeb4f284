/* collect: every eligible solver runs on the input to its own end, as a race of one on cores that
 * live requests leave idle. */
#include "server/handlers.h"
#include "server/input.h"
#include "server/wire.h"

struct solo {
    struct request *request;
    struct race *race;
    size_t checks;
};

struct collect {
    struct record *record;
    struct solo *solos;
    size_t count, running;
};

/* Until the end, a merged check says only whether every solver rejected the script. */
static void on_check(void *owner, struct check *check, const GString *transcript, size_t verdict_at)
{
    (void)transcript, (void)verdict_at;
    struct solo *solo = owner;
    GArray *checks = ((struct collect *)solo->request->state)->record->checks;
    if (solo->checks++ == checks->len) {
        g_array_append_val(checks, *check);
        return;
    }
    struct check *merged = &g_array_index(checks, struct check, solo->checks - 1);
    g_array_append_vals(merged->runs, check->runs->data, check->runs->len);
    merged->wall_s = MAX(merged->wall_s, check->wall_s);
    if (check->verdict != VERDICT_ERROR)
        merged->verdict = VERDICT_UNKNOWN;
    check_done(check);
}

static char *list_statuses(const struct check *check)
{
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < check->runs->len; i++) {
        const struct run *run = &g_array_index(check->runs, struct run, i);
        bool distrusted = verdict_is_decided(run_status_verdict(run->status)) && !run->trusted;
        g_string_append_printf(list, "%s%s: %s%s", i ? "; " : "", run->solver,
                               run_status_name(run->status),
                               distrusted ? " (not trusted alone)" : "");
    }
    return g_string_free(list, FALSE);
}

static void conclude_checks(GArray *checks)
{
    for (size_t i = 0; i < checks->len; i++) {
        struct check *check = &g_array_index(checks, struct check, i);
        if (check->verdict == VERDICT_ERROR)
            continue;
        check->verdict = VERDICT_UNKNOWN;
        check->solver = NULL;
        g_clear_pointer(&check->reason, g_free);
        check_conclude(check);
        if (!verdict_is_decided(check->verdict))
            check->reason = list_statuses(check);
    }
}

static int write_record(struct request *request, struct database *db, struct error *error)
{
    const struct record *record = ((struct collect *)request->state)->record;
    for (size_t i = 0; i < record->checks->len; i++)
        wire_reply_check(request, &g_array_index(record->checks, struct check, i), NULL, 0);
    return record->checks->len ? record_write(db, record, error) : 0;
}

/* The client hears of the checks only once they are stored. */
static void conclude(struct request *request)
{
    struct record *record = ((struct collect *)request->state)->record;
    conclude_checks(record->checks);
    input_add_fault(request, record);
    record->dataset = g_strdup(request->message->collect->dataset);
    request_store(request, write_record, input_finish);
}

static void on_raced(void *owner)
{
    struct solo *solo = owner;
    g_clear_pointer(&solo->race, race_close);
    if (--((struct collect *)solo->request->state)->running == 0)
        conclude(solo->request);
}

static void start_races(struct request *request)
{
    struct collect *collect = request->state;
    if (!request->task->steps->len) {
        conclude(request);
        return;
    }
    g_autoptr(GPtrArray) plans = g_ptr_array_new_with_free_func((GDestroyNotify)plan_free);
    g_ptr_array_add(plans, plan_from_shares(&(double){1}, 1, 1, collect->record->limit_s));
    struct race_setup setup =
        input_race_setup(request, collect->record->limit_s, request->message->collect->memory_mib);
    collect->count = collect->running = setup.candidates;
    collect->solos = g_new0(struct solo, collect->count);
    setup.candidates = 1;
    setup.background = true;
    setup.on_check = on_check;
    setup.on_done = on_raced;
    for (size_t i = 0; i < collect->count; i++) {
        setup.first_candidate = i;
        setup.owner = &collect->solos[i];
        collect->solos[i] = (struct solo){.request = request, .race = race_start(&setup, plans)};
    }
}

static int read_input(struct request *request, struct error *error)
{
    (void)error;
    input_read(request, NULL);
    input_describe(request, ((struct collect *)request->state)->record);
    return 0;
}

static int check_dataset(struct request *request, struct database *db, struct error *error)
{
    return record_check_dataset(db, request->message->collect->dataset, false, error);
}

static void on_dataset_checked(struct request *request)
{
    request_work(request, read_input, start_races);
}

static void start(struct request *request)
{
    struct collect *collect = request->state;
    const Vsel__Collect *asked = request->message->collect;
    if (!input_check_timeout(request, asked->timeout_s) ||
        !input_check_dataset(request, asked->dataset))
        return;
    collect->record = record_new(PURPOSE_COLLECT, request->owner, asked->name, asked->family);
    collect->record->limit_s = input_limit_s(
        request, asked->timeout_s > 0 ? asked->timeout_s : request->config->settings.horizon_s);
    collect->record->cores = 1;
    request_store(request, check_dataset, on_dataset_checked);
}

static void stop(struct request *request)
{
    struct collect *collect = request->state;
    for (size_t i = 0; i < collect->count; i++)
        g_clear_pointer(&collect->solos[i].race, race_close);
}

static void release(struct request *request)
{
    struct collect *collect = request->state;
    if (collect->running) { /* cancelled: the runs so far are logged, outside the data set */
        conclude_checks(collect->record->checks);
        input_log(request->server, g_steal_pointer(&collect->record));
    }
    record_free(collect->record);
    g_free(collect->solos);
}

const struct handler collect_handler = {true, sizeof(struct collect), start, stop, release};
