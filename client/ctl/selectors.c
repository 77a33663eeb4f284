/* The command model, which lists, promotes, rolls back, freezes, exports and imports selectors. The
 * command line and the protocol call a selector a "model". */
#include "client/ctl/commands.h"
#include "client/ctl/output.h"
#include "client/ctl/print.h"

#include <stdio.h>

static const char *selector_name(const char *id)
{
    return *id ? id : "the default plans";
}

static const char *action_phrase(const char *action)
{
    static const char *const phrases[][2] = {
        {"start", "started a trial of"},
        {"promote", "promoted"},
        {"reject", "rejected"},
        {"rollback", "rolled back to"},
        {"import", "imported"},
        {"freeze", "stopped automatic changes to"},
        {"thaw", "resumed automatic changes to"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(phrases); i++)
        if (g_str_equal(action, phrases[i][0]))
            return phrases[i][1];
    return action;
}

static void describe_decision(const Vsel__Decision *d, GString *out)
{
    g_string_append_printf(out, "%s  %s  %s %s: %s\n", d->time, d->kind, action_phrase(d->action),
                           selector_name(d->model), d->reason);
    if (d->instances <= 0)
        return;
    /* Each bound holds with 95%, so the two together make a 90% interval. */
    g_string_append(out, "    It took ");
    print_saving(out, d->gain);
    g_string_append_printf(out, " time than %s (90%% interval: ", selector_name(d->incumbent));
    print_saving(out, d->gain_low);
    g_string_append(out, " to ");
    print_saving(out, d->gain_high);
    g_string_append_printf(
        out,
        ").\n    PAR-2 %.4g s against %.4g s; %.0f unsolved against %.0f.\n"
        "    Estimated from %.0f audited requests, in %.0f groups of similar inputs.\n",
        d->rival_par2, d->par2, d->rival_unsolved, d->unsolved, d->instances, d->groups);
}

static void print_selectors(const struct cli *cli, const GPtrArray *replies, const char *if_none)
{
    static const struct column columns[] = {
        {"selector", "model", 0},
        {"input", "kind", 0},
        {"method", "method", 0},
        {"in use", "active", 0},
        {"on trial", "challenger", 0},
        {"self-trained", "automatic", 0},
        {"inputs", "instances", 0},
        {"imported", "imported", 0},
        {"trained", "time", 0},
        {"data set", "dataset", 0},
        {0},
    };
    g_autoptr(GPtrArray) selectors = g_ptr_array_new();
    g_autoptr(GString) decisions = g_string_new(NULL);
    for (size_t i = 0; i < replies->len; i++) {
        Vsel__Reply *reply = replies->pdata[i];
        if (cli->json || reply->body_case == VSEL__REPLY__BODY_MODEL)
            g_ptr_array_add(selectors, reply);
        else
            describe_decision(reply->decision, decisions);
    }
    print_replies(selectors, cli->json, columns);
    if (selectors->len && decisions->len)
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
    const Vsel__Model *selector = ((Vsel__Reply *)replies->pdata[0])->model;
    if (cli->json)
        print_replies(replies, true, NULL);
    else if (selector->imported)
        printf("Imported the selector %s. vsel cannot use it, since it was trained on imported "
               "runs without --map.\n",
               selector->model);
    else
        printf("Imported the selector %s. vsel will use it if it proves faster here, or after "
               "`vselctl model promote %s`.\n",
               selector->model, selector->model);
}

struct form {
    const char *action;
    size_t least, most;  /* how many words may follow the action */
    bool takes_selector; /* the first is a selector's id; the next is smt or c, or export's file */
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
    models.model = form->takes_selector && *rest ? *rest++ : NULL;
    models.kind = exports ? NULL : *rest;
    g_autoptr(GPtrArray) replies = NULL;
    if (!cli_ask(cli, FRAME_REQUEST(MODELS, models, &models), NULL, &replies))
        return;
    if (exports)
        output_file(cli, replies, *rest);
    else if (!cli->json && g_str_equal(form->action, "freeze"))
        puts("vsel will not change the selector by itself until you run `vselctl model thaw`.");
    else if (!cli->json && g_str_equal(form->action, "thaw"))
        puts("vsel may again retrain and change the selector by itself.");
    else
        print_selectors(
            cli, replies,
            g_str_equal(form->action, "show")
                ? "No selector has been put on trial, promoted or rejected yet."
                : "No selector has been trained here yet, so vsel uses its default plans.");
}
