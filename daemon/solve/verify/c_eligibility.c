#include "solve/verify/c_eligibility.h"

#include "c/constructs.h"
#include "config/constructs.h"
#include "solve/verify/c_command.h"

#ifdef __x86_64__
#define RUNS_PROGRAMS true
#else
#define RUNS_PROGRAMS false
#endif

struct subject_goal {
    const struct c_goal *goal;
    bool target_escapes;
};

static bool has(const void *input, const char *construct)
{
    return c_goal_has(((const struct subject_goal *)input)->goal, construct);
}

/* Why vsel cannot run the goal's program, or NULL. */
static const char *find_hindrance(const struct c_goal *goal)
{
    const struct c_task *task = goal->task;
    if (task->unread || !task->sites.has_entry)
        return "cannot call the entry function";
    if (task->question.arm || !RUNS_PROGRAMS)
        return "runs only programs for x86, on x86-64";
    if (goal->probe || task->question.harmless_count)
        return "cannot run it";
    return NULL;
}

const struct solver *c_eligibility_runner(const struct c_goal *goal, const struct config *config)
{
    for (size_t i = 0; !find_hindrance(goal) && i < config->solvers->len; i++) {
        const struct solver *solver = config->solvers->pdata[i];
        bool fits = solver->verifier.runs_program &&
                    !configuration_left_out(config, &solver->base) &&
                    verifier_setup(&solver->verifier, goal->property);
        for (size_t k = 0; fits && k < solver->base.lacks.count; k++)
            fits = !constructs_hold(solver->base.lacks.items[k], has,
                                    &(struct subject_goal){.goal = goal});
        if (fits)
            return solver;
    }
    return NULL;
}

static char *prepare(const void *input, struct candidate *candidate)
{
    const struct subject_goal *subject = input;
    const struct c_goal *goal = subject->goal;
    const struct verifier *verifier = &candidate->configuration->solver->verifier;
    char *why = c_command_complete(candidate->command, goal, verifier);
    if (why)
        return why;
    if (goal->task->obstacle)
        return g_strdup("cannot model it");
    if (verifier->runs_program) {
        candidate->only = VERDICT_FALSE;
        return g_strdup(goal->task->question.wants_witness ? "writes no witness in GraphML"
                                                           : find_hindrance(goal));
    }
    if (subject->target_escapes)
        candidate->distrust[VERDICT_TRUE] =
            "the program uses its error function other than by calling it";
    else if (goal->task->unread && c_goal_is_strict(goal))
        candidate->distrust[VERDICT_TRUE] =
            "Clang could not read the program, so some undefined behaviour is not checked";
    candidate->futile =
        candidate->distrust[VERDICT_TRUE] &&
        (candidate->distrust[VERDICT_FALSE] || !verifier->patterns[OUTPUT_REFUTATION].text);
    return NULL;
}

void c_eligibility_choose(struct eligible_set *eligible, const struct c_goal *goal,
                          const struct config *config, const struct portfolio *portfolio)
{
    struct subject_goal input = {goal, c_goal_target_escapes(goal)};
    eligible_set_choose(
        eligible, config, portfolio,
        &(struct subject){KIND_C, property_name(goal->property), &input, has, .prepare = prepare});
}

static void clear_set(void *eligible)
{
    eligible_set_done(eligible);
}

GArray *c_eligibility_of_task(const struct c_task *task, const struct config *config,
                              const struct portfolio *portfolio)
{
    GArray *sets = g_array_new(FALSE, TRUE, sizeof(struct eligible_set));
    g_array_set_clear_func(sets, clear_set);
    g_array_set_size(sets, (guint)(task->goal_count + task->probe_count));
    for (size_t i = 0; i < sets->len; i++)
        c_eligibility_choose(&g_array_index(sets, struct eligible_set, i), c_task_goal(task, i),
                             config, portfolio);
    return sets;
}
