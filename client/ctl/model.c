/* model: list, show, promote, roll back, freeze, export and import. */
#include "client/ctl/commands.h"
#include "client/ctl/output.h"
#include "client/ctl/print.h"

#include <stdio.h>

static const char *or_fixed(const char *model)
{
    return *model ? model : "the fixed schedules";
}

static void describe_decision(const Vsel__Decision *d, GString *out)
{
    g_string_append_printf(out, "%s  %s  %s %s: %s\n", d->time, d->kind, d->action,
                           or_fixed(d->model), d->reason);
    if (d->instances <= 0)
        return;
    g_string_append_printf(
        out,
        "    against %s, on %.0f audits in %.0f groups: PAR-2 %.4g to %.4g, a gain of %.1f%% "
        "(%.1f%% to %.1f%%); unsolved %.0f to %.0f\n",
        or_fixed(d->incumbent), d->instances, d->groups, d->rival_par2, d->par2, 100 * d->gain,
        100 * d->gain_low, 100 * d->gain_high, d->rival_unsolved, d->unsolved);
}

static void print_models(const struct cli *cli, const GPtrArray *replies, const char *if_none)
{
    static const struct column columns[] = {
        {"model", "model", 0},
        {"input", "kind", 0},
        {"method", "method", 0},
        {"active", "active", 0},
        {"on trial", "challenger", 0},
        {"automatic", "automatic", 0},
        {"inputs", "instances", 0},
        {"imported", "imported", 0},
        {"trained", "time", 0},
        {"data set", "dataset", 0},
        {0},
    };
    g_autoptr(GPtrArray) models = g_ptr_array_new();
    g_autoptr(GString) decisions = g_string_new(NULL);
    for (size_t i = 0; i < replies->len; i++) {
        Vsel__Reply *reply = replies->pdata[i];
        if (cli->json || reply->body_case == VSEL__REPLY__BODY_MODEL)
            g_ptr_array_add(models, reply);
        else
            describe_decision(reply->decision, decisions);
    }
    print_replies(models, cli->json, columns);
    if (models->len && decisions->len)
        putchar('\n');
    print_flush(decisions);
    if (!cli->json && !replies->len)
        puts(if_none);
}

static void import(struct cli *cli, const char *path)
{
    g_autoptr(GString) file = g_string_new(NULL);
    g_autoptr(GPtrArray) replies = NULL;
    struct error error;
    if (!cli_connect(cli))
        return;
    if (channel_read_input(&cli->channel, path, file, &error) < 0) {
        cli_fail(cli, EXIT_BAD_INPUT, "%s", error.message);
        return;
    }
    if (!cli_send(cli, FRAME_REQUEST(IMPORT_MODEL, import_model, &(Vsel__Empty)VSEL__EMPTY__INIT),
                  path, file, &replies))
        return;
    const Vsel__Model *model = ((Vsel__Reply *)replies->pdata[0])->model;
    if (cli->json)
        print_replies(replies, true, NULL);
    else if (model->imported)
        printf("Imported model %s. It cannot serve, since its solvers ran elsewhere.\n",
               model->model);
    else
        printf("Imported model %s. It serves if it proves better here, or after `vselctl model "
               "promote %s`.\n",
               model->model, model->model);
}

struct form {
    const char *action;
    size_t least, most; /* of the further words */
    bool takes_model;   /* first; then comes the kind of input, or for export the file */
};

static const struct form *form_of(char **words)
{
    static const struct form forms[] = {
        {"list", 0, 0, false},     {"show", 0, 1, true},    {"promote", 1, 2, true},
        {"rollback", 0, 1, false}, {"freeze", 0, 1, false}, {"thaw", 0, 1, false},
        {"export", 2, 2, true},    {"import", 1, 1, false},
    };
    size_t count = cli_count(words);
    for (const struct form *form = forms; form < forms + G_N_ELEMENTS(forms); form++)
        if (!count || g_ascii_strcasecmp(words[0], form->action) == 0)
            return !count || (count > form->least && count <= form->most + 1) ? form : NULL;
    return NULL;
}

void command_model(struct cli *cli)
{
    const struct form *form = form_of(cli->arguments);
    if (!form) {
        cli_fail(cli, EXIT_BAD_INPUT, "usage: vselctl model " MODEL_ARGUMENTS);
        return;
    }
    char **rest = cli->arguments ? cli->arguments + 1 : (char *[]){NULL};
    if (g_str_equal(form->action, "import")) {
        import(cli, *rest);
        return;
    }
    bool exports = g_str_equal(form->action, "export");
    Vsel__Models models = VSEL__MODELS__INIT;
    models.action = form->most ? (char *)form->action : NULL;
    models.model = form->takes_model && *rest ? *rest++ : NULL;
    models.kind = exports ? NULL : *rest;
    g_autoptr(GPtrArray) replies = NULL;
    if (!cli_ask(cli, FRAME_REQUEST(MODELS, models, &models), NULL, &replies))
        return;
    if (exports)
        output_file(cli, replies, *rest);
    else if (!cli->json && g_str_equal(form->action, "freeze"))
        puts("The model changes only by hand, until `vselctl model thaw`.");
    else if (!cli->json && g_str_equal(form->action, "thaw"))
        puts("The daemon retrains and promotes models by itself.");
    else
        print_models(cli, replies,
                     g_str_equal(form->action, "show")
                         ? "Nothing has been decided yet."
                         : "No model has been trained. The fixed schedules serve.");
}
