/* The runs of a tuning: the races that show how a selector does, the trials, and the self-tests. */
#include "online/tune/tuning_internal.h"

#include "base/text.h"
#include "solve/kinds.h"
#include "solve/portfolio.h"
#include "solve/session.h"

/* Of a script with several checks, so many slow ones are taken, within so many times the limit. */
enum { MOST_CHECKS = 4 };

#define SLOW_PART 0.025 /* of the limit */
#define READING_S_PER_BYTE 5e-8

void tuning_goal_free(struct tuning_goal *goal)
{
    text_free(goal->input.script);
    g_free((float *)goal->report.features);
    g_array_unref(goal->runs);
    g_free(goal);
}

void lane_clear(struct lane *lane)
{
    g_autoptr(GArray) runs = lane->rerun ? rerun_close(g_steal_pointer(&lane->rerun)) : NULL;
    for (size_t i = 0; runs && i < runs->len; i++)
        lane->tuning->spent_s += g_array_index(runs, struct run, i).wall_s;
    g_clear_pointer(&lane->test, known_run_close);
    g_clear_pointer(&lane->tested, g_array_unref);
    g_clear_pointer(&lane->found, g_ptr_array_unref);
    check_result_done(&lane->check);
    *lane = (struct lane){.tuning = lane->tuning};
    tuning_wake(lane->tuning);
}

static struct solve_setup setup_of(struct tuning *tuning)
{
    struct solve_setup setup =
        online_rerun_setup(tuning->site.context, NULL, &tuning->group, tuning_priority(tuning));
    setup.config = tuning->config;
    setup.race.requester = tuning->order.requester;
    setup.race.yields = !tuning->order.dataset;
    setup.race.cores = setup.race.width = 1;
    setup.race.borrowing = tuning_borrowing(tuning);
    return setup;
}

/* On one core. It takes over the portfolio. */
static void race(struct lane *lane, struct goal_input input, struct portfolio portfolio,
                 struct selector *selector, double limit_s,
                 void (*observe)(void *, const struct report *), void (*ended)(void *))
{
    struct solve_setup setup = setup_of(lane->tuning);
    setup.portfolio = portfolio;
    setup.selector = selector;
    setup.race.plan_kind = PLAN_RACING;
    setup.race.quarantines = lane->tuning->site.conflicts->quarantines;
    setup.race.limit_s = input.script ? MOST_CHECKS * limit_s : limit_s;
    lane->rerun =
        rerun_start_watched(&setup, input, (struct rerun_watch){limit_s, observe}, ended, lane);
    g_ptr_array_unref(portfolio.configurations);
}

static struct portfolio portfolio_of(const struct tuning *tuning, const struct selector *selector)
{
    return portfolio_make(tuning->config, tuning->result.kind, selector,
                          (struct portfolio_wish){.pattern = ""});
}

/* Timed as the search times a trial. The race has had one core, so its runs add up. */
static double par2_of(const struct tuning *tuning, const struct check_result *check)
{
    if (!verdict_is_decided(check->verdict))
        return 2 * tuning->order.limit_s;
    double time_s = 0;
    for (size_t i = 0; i < check->runs->len; i++)
        time_s += run_unhindered(g_array_index(check->runs, struct run, i)).wall_s;
    return time_s;
}

static struct tuning_goal *goal_of(const struct lane *lane, const struct report *report)
{
    const struct tuning *tuning = lane->tuning;
    const struct check_result *check = report->check;
    size_t features = g_strv_length((char **)kind_feature_names(report->kind));
    struct tuning_goal *goal = g_new(struct tuning_goal, 1);
    *goal = (struct tuning_goal){
        lane->input,
        {report->session ? session_print_check(report->session) : NULL, report->c_goal},
        {.kind = report->kind,
         .logic = g_intern_string(report->logic),
         .expected = report->expected,
         .bytes = report->bytes,
         .features = g_memdup2(report->features, features * sizeof *report->features),
         .features_s = report->features_s},
        {g_intern_string(report->logic),
         .has_dialect = report->session && session_has_dialect(report->session),
         .reading_s = READING_S_PER_BYTE * (double)report->bytes, .cost_s = par2_of(tuning, check),
         .verdict = check->verdict ? check->verdict : report->expected,
         .winner = check->solver ? configuration_find(tuning->config, check->solver) : NULL},
        g_array_copy(check->runs)};
    memcpy(goal->report.key, report->key, KEY_BYTES);
    for (size_t i = 0; i < report->eligible->candidates->len; i++)
        goal->served.solvers |=
            UINT64_C(1) << eligible_set_at(report->eligible, i)->configuration->solver->index % 64;
    return goal;
}

static void raise_conflict(struct tuning *tuning, const struct tuning_input *source,
                           const struct report *report, const GArray *runs, struct goal_input input)
{
    conflicts_raise(tuning->site.conflicts,
                    &(struct conflict){tuning->config, source->owner, source->name, report->logic,
                                       runs, report->expected, .input = input});
}

static void on_surveyed_check(void *owner, const struct report *report)
{
    struct lane *lane = owner;
    const struct check_result *check = report->check;
    if (report->conflicting_runs)
        raise_conflict(lane->tuning, lane->input, report, report->conflicting_runs,
                       (struct goal_input){(GString *)report->reproducer, report->c_goal});
    if (report->repeats || check->verdict == VERDICT_CONFLICT || check->verdict == VERDICT_ERROR)
        return;
    bool is_slow = check->wall_s >= SLOW_PART * lane->tuning->order.limit_s;
    if ((!lane->checks++ || is_slow) && report->eligible && report->features &&
        lane->found->len < MOST_CHECKS)
        g_ptr_array_add(lane->found, goal_of(lane, report));
}

static bool is_known(const struct tuning *tuning, const struct tuning_goal *goal)
{
    for (size_t i = 0; i < tuning->goals->len; i++)
        if (memcmp(((struct tuning_goal *)tuning->goals->pdata[i])->report.key, goal->report.key,
                   KEY_BYTES) == 0)
            return true;
    return false;
}

/* A trial has a check by itself. So the checks of a longer script are raced again, each as an
 * input. */
static void on_surveyed(void *owner)
{
    struct lane *lane = owner;
    struct tuning *tuning = lane->tuning;
    const struct tuning_input *input = lane->input;
    for (guint i = lane->found->len; i-- > 0;) {
        struct tuning_goal *goal = lane->found->pdata[i];
        if (lane->checks > 1) {
            struct goal_input alone = {.script = g_steal_pointer(&goal->input.script)};
            g_ptr_array_insert(tuning->order.inputs, (int)tuning->next,
                               tuning_input_new(alone, input->name, input->family, input->owner));
        } else if (!is_known(tuning, goal)) {
            g_ptr_array_add(tuning->goals, g_ptr_array_steal_index(lane->found, i));
        }
    }
    lane_clear(lane);
}

void lane_survey(struct lane *lane, const struct tuning_input *input)
{
    struct tuning *tuning = lane->tuning;
    lane->input = input;
    lane->found = g_ptr_array_new_with_free_func((GDestroyNotify)tuning_goal_free);
    race(lane, input->input, portfolio_of(tuning, tuning->incumbent), tuning->incumbent,
         tuning->order.limit_s, on_surveyed_check, on_surveyed);
}

static void on_check(void *owner, const struct report *report)
{
    struct lane *lane = owner;
    if (!lane->check.runs)
        lane->check = check_result_copy(report->check);
}

/* The word of a configuration that does not serve is no reason to distrust the others, unless its
 * model has passed. */
static void look_for_conflict(const struct lane *lane, const struct tuning_goal *goal,
                              struct run run)
{
    struct tuning *tuning = lane->tuning;
    if (!tuning_serves(tuning, lane->trial.configuration) && !lane->check.checked)
        return;
    g_autoptr(GArray) runs = g_array_append_val(g_array_copy(goal->runs), run);
    for (size_t i = 0; i < tuning->serving->len; i++) {
        const struct run *other =
            search_run(tuning->search, tuning->serving->pdata[i], lane->trial.goal);
        if (other && other->trusted)
            g_array_append_vals(runs, other, 1);
    }
    struct check_result all = {goal->report.expected, .runs = runs};
    check_result_conclude(&all);
    if (all.verdict == VERDICT_CONFLICT || run.status == RUN_BAD_MODEL)
        raise_conflict(tuning, goal->source, &goal->report, runs, goal->input);
}

static void on_tried(void *owner)
{
    struct lane *lane = owner;
    struct tuning *tuning = lane->tuning;
    const struct tuning_goal *goal = tuning->goals->pdata[lane->trial.goal];
    const GArray *runs = lane->check.runs;
    bool has_run = runs && runs->len;
    struct run run = has_run ? g_array_index(runs, struct run, runs->len - 1) : (struct run){0};
    run = tuning->order.dataset ? run : run_unhindered(run);
    if (has_run) {
        look_for_conflict(lane, goal, run);
        tuning_log_trial(tuning, goal, &run);
    }
    search_tell(tuning->search, lane->trial.configuration, lane->trial.goal, has_run ? &run : NULL,
                lane->check.checked);
    tuning->result.trials += has_run;
    lane_clear(lane);
}

void lane_try(struct lane *lane, struct trial trial)
{
    const struct tuning_goal *goal = lane->tuning->goals->pdata[trial.goal];
    struct portfolio alone = {.configurations = g_ptr_array_new()};
    g_ptr_array_add(alone.configurations, (void *)trial.configuration);
    lane->trial = trial;
    race(lane, goal->input, alone, NULL, trial.limit_s, on_check, on_tried);
}

static void on_tested(void *owner)
{
    struct lane *lane = owner;
    if (g_array_index(lane->tested, struct tested, 0).wrong)
        search_reject(lane->tuning->search,
                      g_array_index(lane->tested, struct tested, 0).configuration);
    lane_clear(lane);
}

/* The inputs are too small to be pruned, so it is tested with its other choices. */
void lane_test(struct lane *lane, const struct configuration *configuration)
{
    static const struct known_run_events events = {.ended = on_tested};
    struct recipe recipe = {0};
    for (size_t i = 0; i < configuration->recipe.count; i++)
        if (!configuration->recipe.choices[i]->prune)
            recipe_add(&recipe, configuration->recipe.choices[i]);
    const struct configuration *whole = search_space_make(configuration->solver, recipe);
    struct solve_setup setup = setup_of(lane->tuning);
    lane->tested = g_array_new(FALSE, FALSE, sizeof(struct tested));
    g_array_append_vals(lane->tested,
                        &(struct tested){.configuration = whole ? whole : configuration}, 1);
    lane->test = known_run_start(&setup, lane->tested, &events, lane);
}

static bool has_bad_model(const struct check_result *check)
{
    for (size_t i = 0; check->runs && i < check->runs->len; i++)
        if (g_array_index(check->runs, struct run, i).status == RUN_BAD_MODEL)
            return true;
    return false;
}

static void on_confirmed(void *owner)
{
    struct lane *lane = owner;
    struct tuning *tuning = lane->tuning;
    struct tuning_result *result = &tuning->result;
    const struct tuning_goal *goal = tuning->set_aside->pdata[lane->trial.goal];
    result->before.par2_s += goal->served.cost_s;
    result->before.solved += goal->served.winner != NULL;
    result->after.par2_s += par2_of(tuning, &lane->check);
    result->after.solved += verdict_is_decided(lane->check.verdict);
    if (verdict_join(lane->check.verdict, goal->served.verdict) == VERDICT_CONFLICT ||
        has_bad_model(&lane->check)) {
        g_autofree char *why = g_strconcat(
            "with the new selector, a solver gives a wrong answer for ", goal->source->name, NULL);
        tuning_retract(tuning, why);
    }
    lane_clear(lane);
}

void lane_confirm(struct lane *lane, size_t goal)
{
    struct tuning *tuning = lane->tuning;
    lane->trial.goal = goal;
    race(lane, ((struct tuning_goal *)tuning->set_aside->pdata[goal])->input,
         portfolio_of(tuning, tuning->rival), tuning->rival, tuning->order.limit_s, on_check,
         on_confirmed);
}
