#include "exec/launch.h"

#include "base/paths.h"

#define ENTRY "{entry}"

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

static void append_contract_steps(GString *script, const struct launch_files *files,
                                  const struct contract_setup *setup)
{
    g_autoptr(GPtrArray) more = g_ptr_array_new();
    texts_append(more, &files->units);
    append_step(script, &setup->link, more, files->entry);
    g_ptr_array_set_size(more, 0);
    if (files->has_loop_contracts)
        g_ptr_array_add(more, (char *)setup->loops_flag);
    if (files->enforced) {
        g_ptr_array_add(more, (char *)setup->enforce_flag);
        g_ptr_array_add(more, (char *)files->enforced);
    }
    for (size_t i = 0; i < files->assumed.count; i++) {
        g_ptr_array_add(more, (char *)setup->assume_flag);
        g_ptr_array_add(more, (char *)files->assumed.items[i]);
    }
    append_step(script, &setup->instrument, more, files->entry);
}

/* A verifier finds its helpers, and the SMT solvers that came with it, in its own folder first. */
static void add_verifier(GStrvBuilder *words, const struct launch *launch)
{
    g_autoptr(GString) script = g_string_new("PATH=${0%/*}:$PATH; ");
    if (launch->files->has_contracts)
        append_contract_steps(script, launch->files,
                              &launch->configuration->solver->verifier.contracts);
    g_string_append(script, "exec \"$0\" \"$@\"");
    g_strv_builder_add_many(words, "/bin/sh", "-c", script->str, NULL);
    g_strv_builder_addv(words, (const char **)launch->words);
}

static void add_execution(GStrvBuilder *words, const struct launch *launch)
{
    const struct launch_files *files = launch->files;
    g_autofree char *helper = path_helper("vsel-execute");
    g_autofree char *endings = g_strdup_printf("%u", files->endings);
    g_strv_builder_add_many(words, helper, launch->configuration->solver->program, endings,
                            files->ilp32 ? "-m32" : "-m64", NULL);
    for (size_t unit = 0; unit < files->units.count; unit++)
        g_strv_builder_add(words, files->units.items[unit]);
}

char **launch_command(const struct launch *launch)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    if (!launch->files)
        g_strv_builder_addv(words, (const char **)launch->words);
    else if (launch->configuration->solver->verifier.runs_program)
        add_execution(words, launch);
    else
        add_verifier(words, launch);
    return g_strv_builder_end(words);
}

const char *launch_stage(const struct launch *launch)
{
    const char *witness_file = launch->configuration->solver->verifier.witness_file;
    if (!launch->files)
        return NULL;
    return launch->files->wants_witness && witness_file ? witness_file : "";
}
