#include "solve/model_check.h"

#include "base/clock.h"
#include "smt/terms/model_printer.h"
#include "solve/second_solver.h"

/* In the evaluator's steps, and in bytes and terms. On the loop, a check takes about as long as a
 * few trips to a worker thread would. On a worker it may take some seconds. */
enum { LOOP_WORK = 50000, LOOP_SIZE = 16 * 1024, WORKER_WORK = 400000000 };

/* A second solver is cheap if it gets a short script and little time: a fixed part, and a share of
 * what the first solver took. The same goes for all second solvers of a session together. */
enum { SECOND_MAX_BYTES = 4 << 20 };
#define SECOND_LIMIT_S 0.1
#define SECOND_SHARE 0.25
#define SESSION_LIMIT_S 1.0
#define SESSION_SHARE 0.05

/* A model that fails only with the evaluator's guesses is suspect, and is always followed up. */
#define SUSPECT_LIMIT_S 2.0

struct model_check {
    uv_work_t work; /* first, so that it leads back here */
    struct model_order order;
    void (*done)(void *owner, struct model_result result); /* NULL once it is abandoned */
    void *owner;
    struct model_checker *checker;
    struct second_solver *second; /* at work, or NULL */
    double second_started_s;
};

static void free_check(struct model_check *check)
{
    model_checker_free(check->checker);
    g_free(check);
}

/* Gives the checker back to the session, and frees the check. */
static void conclude(struct model_check *check, const struct model_result *result)
{
    struct model_checks *checks = check->order.checks;
    bool is_usable = check->checker->has_model && check->checker->finding != MODEL_BROKEN;
    model_checker_free(checks->checker);
    checks->checker = g_steal_pointer(&check->checker);
    checks->source = is_usable && !result->fault ? check->order.attempt->configuration : NULL;
    checks->check_serial = check->order.check_serial;
    free_check(check);
}

static void report(struct model_check *check, struct model_result result)
{
    struct model_check ended = *check;
    conclude(check, &result);
    ended.done(ended.owner, result);
}

static void on_second_verdict(void *owner, enum verdict verdict, const char *solver)
{
    struct model_check *check = owner;
    struct model_result result = {.checked =
                                      verdict == VERDICT_SAT ? CHECKED_SECOND_SOLVER : CHECKED_NO};
    if (verdict == VERDICT_UNSAT)
        result.fault = g_strdup_printf("%s finds the assertions false in its model", solver);
    else
        check->order.checks->second_solvers_s += clock_now_s() - check->second_started_s;
    report(check, result);
}

static bool ask_second_solver(struct model_check *check)
{
    const struct model_order *order = &check->order;
    const struct model_checks *checks = order->checks;
    bool is_suspect = check->checker->failed_with_guesses;
    if (order->has_dialect ||
        (!is_suspect &&
         checks->second_solvers_s > SESSION_LIMIT_S + SESSION_SHARE * checks->solving_s))
        return false;
    check->second_started_s = clock_now_s();
    g_autoptr(GString) script =
        model_print_script(check->checker, order->state, order->check, SECOND_MAX_BYTES);
    double limit_s = (is_suspect ? SUSPECT_LIMIT_S : SECOND_LIMIT_S) +
                     SECOND_SHARE * attempt_used_s(order->attempt);
    struct second_order second = {
        order->attempt, checks->workers->loop, order->state->config, checks->portfolio, script,
        limit_s};
    check->second = script ? second_solver_start(&second, on_second_verdict, check) : NULL;
    return check->second;
}

/* Returns false if a second solver has been set to work. */
static bool judge(struct model_check *check, struct model_result *result)
{
    const struct model_checker *checker = check->checker;
    *result = (struct model_result){.checked = checker->finding == MODEL_HOLDS ? CHECKED_MODEL
                                                                               : CHECKED_NO};
    if (checker->finding == MODEL_BROKEN && !check->order.has_dialect)
        result->fault = g_strdup_printf("its model breaks the assertion on line %u", checker->line);
    return checker->finding != MODEL_UNDECIDED || !ask_second_solver(check);
}

static void run_on_worker(uv_work_t *work)
{
    model_checker_run(((struct model_check *)work)->checker, WORKER_WORK);
}

static void on_run(uv_work_t *work, int status)
{
    (void)status;
    struct model_check *check = (struct model_check *)work;
    struct model_result result;
    if (!check->done)
        free_check(check);
    else if (judge(check, &result))
        report(check, result);
}

struct model_check *model_check_start(const struct model_order *order, struct model_result *result,
                                      void (*done)(void *owner, struct model_result result),
                                      void *owner)
{
    struct model_checks *checks = order->checks;
    struct model_check *check = g_new(struct model_check, 1);
    *check = (struct model_check){
        .order = *order, done, owner, checks->checker ? checks->checker : model_checker_new()};
    checks->checker = NULL;
    checks->solving_s += attempt_used_s(order->attempt);
    bool is_small =
        model_checker_take(check->checker, order->state, order->check,
                           order->attempt->configuration->solver, order->model) <= LOOP_SIZE;
    if (is_small)
        model_checker_run(check->checker, LOOP_WORK);
    if (!is_small || check->checker->ran_out) {
        workers_queue(checks->workers, (struct user_usage *)order->attempt->context->usage,
                      &check->work, run_on_worker, on_run);
    } else if (judge(check, result)) {
        conclude(check, result);
        return NULL;
    }
    return check;
}

void model_check_abandon(struct model_check *check)
{
    if (check->second) {
        second_solver_abandon(check->second);
        free_check(check);
    } else {
        check->done = NULL;
        model_checker_cancel(check->checker);
    }
}

void model_checks_done(struct model_checks *checks)
{
    model_checker_free(checks->checker);
}
