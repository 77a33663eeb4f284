/* The replies that vsel gives itself: echo, and what it knows of get-info and get-option. */
#include "smt/state_internal.h"

#include "smt/info.h"

static bool reply_info(const struct smt_state *state, const struct smt_command *command,
                       const char *keyword, GString *out)
{
    const char *known = state->emulated_solver && !state->emulated_solver->left_out
                            ? NULL
                            : smt_info_identity(command);
    if (g_str_equal(keyword, ":error-behavior"))
        known = "continued-execution";
    if (known)
        g_string_append_printf(out, "(%s %s)\n", keyword, known);
    else if (g_str_equal(keyword, ":assertion-stack-levels"))
        g_string_append_printf(out, "(%s %u)\n", keyword, (unsigned)state->stack.levels);
    else
        return false;
    return true;
}

/* A solver may never have seen the option, or may have it on only because vsel needs that. */
static bool reply_option(const struct smt_state *state, const char *name, GString *out)
{
    const char *value = smt_options_value(&state->options, name);
    if (g_str_equal(name, "print-success"))
        value = state->options.prints & 1U << PRINTS_SUCCESS ? "true" : "false";
    if (!value && g_str_has_prefix(name, "produce-"))
        value = "false";
    if (value)
        g_string_append_printf(out, "%s\n", value);
    return value;
}

bool smt_info_reply(const struct smt_state *state, const struct smt_command *command, GString *out)
{
    if (command->kind == SMT_OWN_COMMAND) {
        g_autofree char *name = smt_command_atom(command, 0);
        bool unknown = !g_hash_table_contains(state->own_commands, name);
        if (unknown)
            g_string_append(out, "unsupported\n");
        return unknown;
    }
    if (command->kind != SMT_ECHO && command->kind != SMT_GET_INFO &&
        command->kind != SMT_GET_OPTION)
        return false;

    g_autofree char *argument = smt_command_atom(command, 1);
    if (!argument || (command->kind != SMT_ECHO && *argument != ':')) {
        g_autofree char *message = g_strdup_printf(
            "line %u: expected (%s %s)", command->line, smt_commands[command->kind].name,
            command->kind == SMT_ECHO ? "\"text\"" : ":keyword");
        smt_append_error(out, message);
        return true;
    }
    if (command->kind == SMT_GET_INFO)
        return reply_info(state, command, argument, out);
    if (command->kind == SMT_GET_OPTION)
        return reply_option(state, argument + 1, out);
    if (g_str_equal(state->format.echo, "bare") && *argument == '"') {
        g_autoptr(GString) bare = g_string_new_len(argument + 1, (gssize)strlen(argument) - 2);
        g_string_replace(bare, "\"\"", "\"", 0);
        g_string_append_printf(out, "%s\n", bare->str);
    } else {
        g_string_append_printf(out, "%s\n", argument);
    }
    if (g_str_equal(state->format.echo, "acknowledged") &&
        state->options.prints & 1U << PRINTS_SUCCESS)
        g_string_append(out, "success\n");
    return true;
}
