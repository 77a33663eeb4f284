#include "solve/verify/c_command.h"

#include "base/paths.h"
#include "c/execution_output.h"

#define ENTRY "{entry}"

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

char *c_command_complete(GPtrArray *command, const struct c_goal *goal,
                         const struct verifier *verifier)
{
    const struct c_question *question = &goal->task->question;
    const struct property_setup *setup = verifier_setup(verifier, goal->property);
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

/* Its output is shown only if it fails, so that nothing in it is taken for the verifier's. */
static void append_step(GString *script, const struct texts *start, const GPtrArray *more,
                        const char *entry)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    texts_append(words, start);
    g_ptr_array_extend(words, (GPtrArray *)more, NULL, NULL);
    for (size_t i = 0; i < words->len; i++) {
        g_autofree char *quoted =
            g_shell_quote(g_str_equal(words->pdata[i], ENTRY) ? entry : words->pdata[i]);
        g_string_append_printf(script, "%s ", quoted);
    }
    g_string_append(script, ">step 2>&1 || { cat step; exit 125; }; ");
}

static void append_contract_steps(GString *script, const struct c_task *task,
                                  const struct contract_setup *setup)
{
    g_autoptr(GPtrArray) more = g_ptr_array_new();
    add_units(more, task);
    append_step(script, &setup->link, more, task->question.entry);
    g_ptr_array_set_size(more, 0);
    if (task->contracts.enforced) {
        g_ptr_array_add(more, (char *)setup->enforce_flag);
        g_ptr_array_add(more, (char *)task->contracts.enforced);
    }
    for (size_t i = 0; i < task->contracts.assumed->len; i++) {
        g_ptr_array_add(more, (char *)setup->assume_flag);
        g_ptr_array_add(more, task->contracts.assumed->pdata[i]);
    }
    append_step(script, &setup->instrument, more, task->question.entry);
}

/* A verifier finds its helpers, and the SMT solvers that came with it, in its own folder first. */
char **c_command_for_verifier(const struct candidate *candidate, const struct c_goal *goal,
                              unsigned bound)
{
    const struct verifier *verifier = &candidate->configuration->solver->verifier;
    g_autoptr(GString) script = g_string_new("PATH=${0%/*}:$PATH; ");
    if (goal->property == PROPERTY_CONTRACTS)
        append_contract_steps(script, goal->task, &verifier->contracts);
    g_string_append(script, "exec \"$0\" \"$@\"");
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "/bin/sh", "-c", script->str, NULL);
    g_autofree char *number = g_strdup_printf("%u", bound);
    size_t at = bound ? find_bound(candidate->command, verifier) : 0;
    for (size_t i = 0; i < candidate->command->len; i++)
        g_strv_builder_add(words, at && i == at ? number : candidate->command->pdata[i]);
    return g_strv_builder_end(words);
}

char **c_command_for_execution(const struct solver *runner, const struct c_goal *goal)
{
    g_autofree char *helper = path_helper("vsel-execute");
    g_autofree char *wanted = g_strdup_printf("%u", c_goal_wanted_endings(goal));
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, helper, runner->program, wanted,
                            goal->task->question.ilp32 ? "-m32" : "-m64", NULL);
    for (size_t unit = 0; unit < goal->task->source.unit_ends->len; unit++)
        g_strv_builder_add(words, c_unit_name(unit));
    return g_strv_builder_end(words);
}
