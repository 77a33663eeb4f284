/* The command metrics, which prints Prometheus's text format. Label values are not escaped, since
 * solvers' names have no special characters. */
#include "client/ctl/commands.h"
#include "client/ctl/print.h"

void command_metrics(struct cli *cli)
{
    g_autoptr(GPtrArray) replies = NULL;
    if (!cli_ask(cli, FRAME_REQUEST(METRICS, metrics, &(Vsel__Empty)VSEL__EMPTY__INIT), NULL,
                 &replies))
        return;
    if (cli->json) {
        print_replies(replies, true, NULL);
        return;
    }
    g_autoptr(GString) out = g_string_new(NULL);
    const char *family = "";
    for (size_t i = 0; i < replies->len; i++) {
        const Vsel__Metric *metric = ((Vsel__Reply *)replies->pdata[i])->metric;
        if (!g_str_equal(metric->family, family))
            g_string_append_printf(out, "# HELP %s %s\n# TYPE %s %s\n", metric->family,
                                   metric->help, metric->family, metric->type);
        family = metric->family;
        g_string_append(out, metric->name);
        if (*metric->label)
            g_string_append_printf(out, "{%s=\"%s\"}", metric->label, metric->label_value);
        g_string_append_printf(out, " %.15g\n", metric->value);
    }
    print_text("%s", out->str);
}
