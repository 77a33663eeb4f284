/* solve: read, plan, race, reply, log. */
#include "race/planner.h"
#include "server/handlers.h"
#include "server/input.h"
#include "server/wire.h"

/* Below this, hashing and planning take less time than starting a solver that the plan might not
 * want. Above it, the fixed schedule runs meanwhile. */
enum { QUICK_INPUT_BYTES = 512 * 1024 };

struct solve {
    const struct solver *only;
    double limit_s;
    unsigned cores;
    struct record *record;
    GPtrArray *fallback_plans, *plans;
    struct race *race;
    bool planned, raced;
};

static int plan(struct request *request, struct error *error)
{
    (void)error;
    struct solve *solve = request->state;
    const struct smt_task *task = request->task;
    input_describe(request, solve->record);
    if (!task->steps->len)
        return 0;
    bool learned = planner_model_applies(task, request->model);
    solve->plans =
        planner_plans(task, learned ? request->model : NULL, solve->cores, solve->limit_s);
    solve->record->model = learned ? request->model_id : 0;
    return 0;
}

static int read_input(struct request *request, struct error *error)
{
    struct solve *solve = request->state;
    input_read(request, solve->only);
    if (!request->task->steps->len || request->task->script->text->len < QUICK_INPUT_BYTES)
        return plan(request, error);
    solve->fallback_plans = planner_plans(request->task, NULL, solve->cores, solve->limit_s);
    return 0;
}

static void conclude(struct request *request)
{
    struct solve *solve = request->state;
    if (!solve->planned || !solve->raced)
        return;
    const struct check *fault = input_add_fault(request, solve->record);
    if (fault)
        wire_reply_check(request, fault, NULL, 0);
    input_log(request->server, g_steal_pointer(&solve->record));
    input_finish(request);
}

static void on_check(void *owner, struct check *check, const GString *transcript, size_t verdict_at)
{
    struct request *request = owner;
    struct solve *solve = request->state;
    g_array_append_val(solve->record->checks, *check);
    wire_reply_check(request, check, transcript, verdict_at);
    request_flush(request);
}

static void stop(struct request *request)
{
    g_clear_pointer(&((struct solve *)request->state)->race, race_close);
}

static void on_raced(void *owner)
{
    struct request *request = owner;
    ((struct solve *)request->state)->raced = true;
    stop(request);
    conclude(request);
}

static void start_race(struct request *request, GPtrArray *plans)
{
    struct solve *solve = request->state;
    struct race_setup setup =
        input_race_setup(request, solve->limit_s, request->message->solve->memory_mib);
    setup.cores = solve->cores;
    setup.on_check = on_check;
    setup.on_done = on_raced;
    setup.owner = request;
    solve->race = race_start(&setup, plans);
}

static void on_planned(struct request *request)
{
    struct solve *solve = request->state;
    solve->planned = true;
    solve->raced |= !request->task->steps->len;
    if (solve->raced)
        conclude(request);
    else if (solve->race)
        race_replan(solve->race, solve->plans);
    else
        start_race(request, solve->plans);
}

static void on_read(struct request *request)
{
    struct solve *solve = request->state;
    if (!solve->fallback_plans) {
        on_planned(request);
        return;
    }
    start_race(request, solve->fallback_plans);
    request_work(request, plan, on_planned);
}

static void start(struct request *request)
{
    struct solve *solve = request->state;
    const Vsel__Solve *asked = request->message->solve;
    if (!input_check_timeout(request, asked->timeout_s))
        return;
    solve->only = config_find_solver(request->config, asked->solver);
    if (*asked->solver && !solve->only) {
        request_refuse(request, "there is no solver %.100s; `vselctl solvers` lists them",
                       asked->solver);
        return;
    }
    solve->limit_s = input_limit_s(request, asked->timeout_s);
    solve->cores = input_cores(request, asked->cores);
    solve->record = record_new(PURPOSE_SOLVE, request->owner, asked->name, "");
    solve->record->limit_s =
        solve->limit_s > 0 ? solve->limit_s : request->config->settings.horizon_s;
    solve->record->cores = solve->cores;
    request_work(request, read_input, on_read);
}

static void release(struct request *request)
{
    struct solve *solve = request->state;
    input_log(request->server, solve->record); /* still here if the request was cancelled */
    g_clear_pointer(&solve->fallback_plans, g_ptr_array_unref);
    g_clear_pointer(&solve->plans, g_ptr_array_unref);
}

const struct handler solve_handler = {true, sizeof(struct solve), start, stop, release};
