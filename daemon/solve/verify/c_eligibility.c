#include "solve/verify/c_eligibility.h"

#include "c/constructs.h"

struct subject_goal {
    const struct c_goal *goal;
    bool target_escapes;
};

static bool has(const void *input, const char *construct)
{
    return c_goal_has(((const struct subject_goal *)input)->goal, construct);
}

static void add_flags(GPtrArray *command, const struct c_goal *goal,
                      const struct verifier *verifier, const struct property_setup *setup)
{
    const struct c_task *task = goal->task;
    bool strict = c_goal_is_strict(goal) && setup->strict_flags.count;
    texts_append(command, strict ? &setup->strict_flags : &setup->flags);
    texts_append(command, task->question.ilp32 ? &verifier->ilp32_flags : &verifier->lp64_flags);
    if (verifier->entry_flags.count && !g_str_equal(task->question.entry, "main")) {
        texts_append(command, &verifier->entry_flags);
        g_ptr_array_add(command, (char *)task->question.entry);
    }
    if (task->question.wants_witness && !goal->probe)
        texts_append(command, &verifier->witness_flags);
    texts_append(command, &verifier->file_flags);
    for (size_t unit = 0; unit < task->source.unit_ends->len; unit++)
        g_ptr_array_add(command, (char *)c_unit_name(unit));
}

static char *prepare(const void *input, struct candidate *candidate)
{
    const struct subject_goal *subject = input;
    const struct c_goal *goal = subject->goal;
    const struct verifier *verifier = &candidate->configuration->solver->verifier;
    const struct property_setup *setup = verifier_setup(verifier, goal->property);
    if (!setup)
        return g_strdup_printf("does not take the property %s", property_name(goal->property));
    if (goal->task->obstacle)
        return g_strdup("cannot model it");
    if (subject->target_escapes)
        candidate->distrust[VERDICT_TRUE] =
            "the program uses its error function other than by calling it";
    candidate->futile =
        candidate->distrust[VERDICT_TRUE] &&
        (candidate->distrust[VERDICT_FALSE] || !verifier->patterns[OUTPUT_REFUTATION].text);
    add_flags(candidate->command, goal, verifier, setup);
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
