#include "smt/info.h"

#include "build_config.h"

static const char *const identity[][2] = {{":name", "\"vsel\""},
                                          {":version", "\"" VSEL_VERSION "\""},
                                          {":authors", "\"the vsel authors\""}};

const char *smt_info_identity(const struct smt_command *command)
{
    g_autofree char *keyword = command->kind == SMT_GET_INFO ? smt_command_atom(command, 1) : NULL;
    for (size_t i = 0; keyword && i < G_N_ELEMENTS(identity); i++)
        if (g_str_equal(keyword, identity[i][0]))
            return identity[i][1];
    return NULL;
}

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
