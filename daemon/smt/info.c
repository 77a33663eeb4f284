#include "smt/info.h"

bool smt_info_asks_reason(const struct smt_command *command)
{
    g_autofree char *keyword = command->kind == SMT_GET_INFO ? smt_command_atom(command, 1) : NULL;
    return g_strcmp0(keyword, ":reason-unknown") == 0;
}

void smt_append_error(GString *out, const char *message)
{
    g_auto(GStrv) pieces = g_strsplit(message, "\"", -1);
    g_autofree char *quoted = g_strjoinv("\"\"", pieces);
    g_string_append_printf(out, "(error \"%s\")\n", quoted);
}
