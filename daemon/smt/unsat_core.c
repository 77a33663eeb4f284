#include "smt/unsat_core.h"

#include "smt/script.h"

#define NAME "vsel!assertion!"

/* With no `core`, it names each assertion that could go. Otherwise it drops those outside of it.
 * Returns NULL if that changes nothing. */
static GString *rewrite(const GString *text, uint32_t max_nesting, GHashTable *core)
{
    struct smt_script *script = smt_script_of(text, max_nesting);
    g_autoptr(GPtrArray) commands = g_ptr_array_new_with_free_func(g_free);
    guint last_assertion = 0;
    for (struct smt_command next; smt_script_next(script, &(size_t){SIZE_MAX}, &next);) {
        last_assertion = next.kind == SMT_ASSERT ? commands->len : last_assertion;
        g_ptr_array_add(commands, smt_command_copy(&next));
    }
    smt_script_free(script);

    g_autoptr(GString) out = g_string_new(NULL);
    bool has_changed = false;
    for (guint i = 0; i < commands->len; i++) {
        const struct smt_command *command = commands->pdata[i];
        g_autofree char *name = g_strdup_printf(NAME "%u", i);
        if (command->kind != SMT_ASSERT || i == last_assertion || strstr(command->text, ":named") ||
            (core && g_hash_table_contains(core, name))) {
            g_string_append_printf(out, "%s\n", command->text);
            continue;
        }
        has_changed = true;
        struct smt_lexer lexer = smt_command_lexer(command);
        smt_lexer_next(&lexer);
        if (!core)
            g_string_append_printf(out, "(assert (! %.*s :named %s))\n",
                                   (int)(command->length - 1 - lexer.at), command->text + lexer.at,
                                   name);
    }
    return has_changed ? g_steal_pointer(&out) : NULL;
}

GString *unsat_core_question(const GString *script, uint32_t max_nesting)
{
    GString *question = rewrite(script, max_nesting, NULL);
    if (question)
        g_string_append(g_string_prepend(question, "(set-option :produce-unsat-cores true)\n"),
                        "(get-unsat-core)\n");
    return question;
}

GString *unsat_core_subset(const GString *script, uint32_t max_nesting, const char *replies)
{
    if (!strchr(replies, '(') || strstr(replies, "(error"))
        return NULL;
    g_auto(GStrv) names = g_strsplit_set(replies, "()| \n", 0);
    g_autoptr(GHashTable) core = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **name = names; *name; name++)
        g_hash_table_add(core, *name);
    return rewrite(script, max_nesting, core);
}
