#include "solve/verify/c_command.h"

#include "c/constructs.h"
#include "c/execution_output.h"

static const struct texts *target_flags(const struct c_question *question,
                                        const struct verifier *verifier)
{
    if (question->arm)
        return question->ilp32 ? &verifier->arm32_flags : &verifier->arm64_flags;
    return question->ilp32 ? &verifier->ilp32_flags : &verifier->lp64_flags;
}

static void add_units(GPtrArray *words, const struct c_task *task)
{
    for (size_t unit = 0; unit < task->source.unit_ends->len; unit++)
        g_ptr_array_add(words, (char *)c_unit_name(unit));
}

static size_t find_bound(const GPtrArray *command, const struct verifier *verifier)
{
    guint at = 0;
    return verifier->unwind_flag &&
                   g_ptr_array_find_with_equal_func((GPtrArray *)command, verifier->unwind_flag,
                                                    g_str_equal, &at) &&
                   at + 1 < command->len
               ? at + 1
               : 0;
}

/* CBMC refuses to look for leaks in a program with threads, and without a heap there are none. */
static const struct property_setup *setup_for(const struct c_goal *goal,
                                              const struct verifier *verifier)
{
    const struct property_setup *without_leaks = verifier_setup(verifier, PROPERTY_VALID_ACCESS);
    return goal->property == PROPERTY_MEMSAFETY && without_leaks &&
                   c_goal_has(goal, "thread_starts") && !c_goal_has(goal, "allocations")
               ? without_leaks
               : verifier_setup(verifier, goal->property);
}

char *c_command_complete(GPtrArray *command, const struct c_goal *goal,
                         const struct verifier *verifier)
{
    const struct c_question *question = &goal->task->question;
    const struct property_setup *setup = setup_for(goal, verifier);
    bool has_contracts = goal->property == PROPERTY_CONTRACTS;
    if (!setup || (has_contracts && !verifier->contracts.file))
        return g_strdup_printf("does not take the property %s", property_name(goal->property));
    if (question->arm && !target_flags(question, verifier)->count)
        return g_strdup("does not know Arm");
    if (has_contracts && (question->arm || question->ilp32))
        return g_strdup("checks contracts only for x86-64");
    if (question->unwind && (!verifier->unwind_flag || find_bound(command, verifier)))
        return g_strdup("does not take --unwind");
    if (question->unwind) {
        g_ptr_array_add(command, (char *)verifier->unwind_flag);
        g_ptr_array_add(command, (char *)goal->task->unwind_text);
    }
    bool strict = c_goal_is_strict(goal) && setup->strict_flags.count;
    texts_append(command, strict ? &setup->strict_flags : &setup->flags);
    texts_append(command, target_flags(question, verifier));
    if (verifier->entry_flags.count && !has_contracts && !g_str_equal(question->entry, "main")) {
        texts_append(command, &verifier->entry_flags);
        g_ptr_array_add(command, (char *)question->entry);
    }
    if (question->wants_witness && !goal->probe)
        texts_append(command, &verifier->witness_flags);
    texts_append(command, &verifier->file_flags);
    if (has_contracts)
        g_ptr_array_add(command, (char *)verifier->contracts.file);
    else
        add_units(command, goal->task);
    return NULL;
}

unsigned c_command_bound(const struct candidate *candidate)
{
    size_t at = find_bound(candidate->command, &candidate->configuration->solver->verifier);
    return at ? (unsigned)g_ascii_strtoull(candidate->command->pdata[at], NULL, 10) : 0;
}

char **c_command_with_bound(const struct candidate *candidate, unsigned bound)
{
    char **words = g_strdupv((char **)candidate->command->pdata);
    size_t at = find_bound(candidate->command, &candidate->configuration->solver->verifier);
    if (at && bound) {
        g_free(words[at]);
        words[at] = g_strdup_printf("%u", bound);
    }
    return words;
}

struct launch_files c_command_files(const struct c_goal *goal, GPtrArray *units)
{
    const struct c_task *task = goal->task;
    bool has_contracts = goal->property == PROPERTY_CONTRACTS;
    add_units(units, task);
    struct launch_files files = {{(const char **)units->pdata, units->len},
                                 task->question.entry,
                                 task->question.ilp32,
                                 task->question.wants_witness,
                                 c_goal_wanted_endings(goal),
                                 .has_contracts = has_contracts};
    if (has_contracts) {
        files.has_loop_contracts = task->contracts.has_loops;
        files.enforced = task->contracts.enforced;
        files.assumed = (struct texts){(const char **)task->contracts.assumed->pdata,
                                       task->contracts.assumed->len};
    }
    return files;
}
