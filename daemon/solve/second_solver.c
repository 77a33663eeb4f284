#include "solve/second_solver.h"

#include "smt/solver_reader.h"
#include "solve/smt_eligibility.h"
#include "trust/quarantine.h"

struct second_solver {
    uv_timer_t timer;
    const struct race_context *context;
    void (*done)(void *owner, enum verdict verdict, const char *solver);
    void *owner;
    struct smt_state *state;
    struct smt_eligibility *eligibility;
    GPtrArray *untried; /* of const struct candidate; the last one is next */

    /* Of the solver at work: */
    const char *name;
    struct process *process;
    struct solver_reader *reader;
    struct answer answer;
};

static void stop_solver(struct second_solver *second)
{
    g_clear_pointer(&second->process, second->context->executor->ops->close);
    g_clear_pointer(&second->reader, solver_reader_free);
    answer_clear(&second->answer);
}

static void on_closed(uv_handle_t *timer)
{
    g_free(timer->data);
}

void second_solver_abandon(struct second_solver *second)
{
    stop_solver(second);
    g_ptr_array_unref(second->untried);
    g_clear_pointer(&second->eligibility, smt_eligibility_unref);
    smt_state_free(second->state);
    uv_close((uv_handle_t *)&second->timer, on_closed);
}

static void finish(struct second_solver *second, enum verdict verdict)
{
    second_solver_abandon(second); /* which frees it only on a later turn of the loop */
    second->done(second->owner, verdict, second->name);
}

static bool start_next(struct second_solver *second);

static void go_on_if_answered(struct second_solver *second)
{
    if (!solver_reader_is_over(second->reader))
        return;
    enum verdict verdict = run_status_verdict(second->answer.status);
    if (verdict != VERDICT_UNKNOWN || !start_next(second))
        finish(second, verdict);
}

static void fill(void *owner, GString *out, size_t bytes)
{
    solver_writer_fill(&((struct second_solver *)owner)->reader->writer, out, bytes);
}

static void on_output(void *owner, const char *bytes, size_t length)
{
    solver_reader_hear(((struct second_solver *)owner)->reader, bytes, length);
    go_on_if_answered(owner);
}

static void on_ended(void *owner, const struct process_end *end)
{
    solver_reader_hang_up(((struct second_solver *)owner)->reader, end->status, end->detail,
                          end->diagnostics);
    go_on_if_answered(owner);
}

static bool start_next(struct second_solver *second)
{
    static const struct process_events events = {fill, on_output, on_ended};
    const struct smt_state *state = second->state;
    while (second->untried->len) {
        const struct candidate *candidate =
            g_ptr_array_steal_index(second->untried, second->untried->len - 1);
        const struct solver *solver = candidate->configuration->solver;
        stop_solver(second);
        if (race_context_start(second->context, (char **)candidate->command->pdata, &events, second,
                               &second->process, &(struct error){""}) < 0)
            continue;
        second->name = candidate->configuration->name;
        second->reader = solver_reader_new(state, solver);
        second->reader->writer.rewrites = (const char *const *)candidate->rewrites->pdata;
        solver_reader_begin(
            second->reader, &(struct smt_step){.check = state->command, .check_serial = 1},
            smt_logic_to_tell(state, solver, second->eligibility->eligible.logic), &second->answer);
        second->context->executor->ops->write(second->process);
        return true;
    }
    return false;
}

/* The solver with the largest share of the built-in schedule goes last, and so is tried first. */
static gint compare_shares(gconstpointer one, gconstpointer other, void *logic)
{
    double a = configuration_share((*(struct candidate *const *)one)->configuration, logic);
    double b = configuration_share((*(struct candidate *const *)other)->configuration, logic);
    return (a > b) - (a < b);
}

static void choose_solvers(struct second_solver *second, const struct second_order *order)
{
    g_autoptr(GString) replies = g_string_new(NULL);
    if (smt_state_advance(second->state, &(size_t){SIZE_MAX}, replies) != SMT_NEEDS_CHECK)
        return;
    g_autofree float *features = smt_features(&second->state->script->walker.counts);
    second->eligibility = smt_eligibility_for(second->state, features, order->portfolio, NULL);
    const struct eligible_set *eligible = &second->eligibility->eligible;
    for (size_t i = 0; i < eligible->candidates->len; i++) {
        const struct candidate *candidate = eligible_set_at(eligible, i);
        const struct solver *solver = candidate->configuration->solver;
        if (candidate->configuration == &solver->base &&
            solver != order->first->configuration->solver && !candidate->distrust[VERDICT_SAT] &&
            !candidate->distrust[VERDICT_UNSAT] &&
            !quarantine_applies(order->first->context->quarantines, solver,
                                order->first->context->round.eligible->logic))
            g_ptr_array_add(second->untried, (void *)candidate);
    }
    g_ptr_array_sort_with_data(second->untried, compare_shares, (char *)eligible->logic);
}

static void on_timeout(uv_timer_t *timer)
{
    finish(timer->data, VERDICT_UNKNOWN);
}

struct second_solver *second_solver_start(const struct second_order *order,
                                          void (*done)(void *owner, enum verdict verdict,
                                                       const char *solver),
                                          void *owner)
{
    struct smt_script *script = smt_script_of(order->script, order->config->settings.max_nesting);
    struct second_solver *second = g_new(struct second_solver, 1);
    *second = (struct second_solver){.context = order->first->context,
                                     done,
                                     owner,
                                     smt_state_new(script, order->config, SMT_KEEP_TEXT),
                                     .untried = g_ptr_array_new()};
    uv_timer_init(order->loop, &second->timer);
    second->timer.data = second;
    choose_solvers(second, order);
    if (!start_next(second)) {
        second_solver_abandon(second);
        return NULL;
    }
    uv_update_time(order->loop);
    uv_timer_start(&second->timer, on_timeout, (uint64_t)(order->limit_s * 1000), 0);
    return second;
}
