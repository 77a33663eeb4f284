/* The commands train, evaluate, report and export. */
#include "base/kind.h"
#include "client/ctl/commands.h"
#include "client/ctl/output.h"
#include "client/ctl/print.h"
#include "client/ctl/scores.h"

static void show_trained(const struct cli *cli, const Vsel__Trained *trained,
                         const GPtrArray *replies, GString *out)
{
    g_autoptr(GPtrArray) scores = scores_of_kind(replies, trained->kind);
    if (cli->json) {
        json_t *line = json_of_message(trained);
        json_object_set_new(line, "compared", scores_json(scores));
        print_json(out, line);
        return;
    }
    if (scores->len) {
        scores_print_choice(out, scores);
        g_string_append_printf(
            out, "Chose %s: the simplest method within one standard error of the best.\n",
            trained->method);
    }
    g_string_append_printf(
        out, "Trained the selector %s (method %s) on %u %s. %s\n", trained->model, trained->method,
        trained->instances, kind_parse(trained->kind) == KIND_C ? "C tasks" : "inputs",
        trained->promoted ? "vsel uses it from now on."
        : kind_parse(trained->kind) == KIND_TABLE
            ? "vsel cannot use it, since it cannot compute this data set's features."
            : "vsel does not use it, since its runs were imported.\nTo use it, train again with "
              "--map. To see its plans, run `vselctl select --model`.");
}

void command_train(struct cli *cli)
{
    const struct options *options = &cli->options;
    if (cli_count(options->learn.methods) > 1) {
        cli_fail(cli, EXIT_BAD_INPUT, "train takes one --method");
        return;
    }
    Vsel__Train train = VSEL__TRAIN__INIT;
    train.dataset = options->data.dataset;
    train.method = options->learn.methods ? options->learn.methods[0] : NULL;
    train.plan = options->learn.plan;
    train.extend = options->train.extend;
    train.split = options->learn.split;
    train.cores = (uint32_t)options->learn.cores;
    train.n_logics = cli_count(options->data.logics);
    train.logics = options->data.logics;
    train.solver = options->data.solver;
    train.seed = (uint32_t)options->learn.seed;
    train.n_mappings = cli_count(options->train.mappings);
    train.mappings = options->train.mappings;
    g_autoptr(GPtrArray) replies = NULL;
    if (!cli_ask(cli, FRAME_REQUEST(TRAIN, train, &train), "training", &replies))
        return;
    g_autoptr(GString) out = g_string_new(NULL);
    for (size_t i = 0; i < replies->len; i++) {
        const Vsel__Reply *reply = replies->pdata[i];
        if (reply->body_case == VSEL__REPLY__BODY_TRAINED)
            show_trained(cli, reply->trained, replies, out);
    }
    print_flush(out);
}

static Vsel__Evaluate evaluation_of(const struct cli *cli)
{
    const struct options *options = &cli->options;
    Vsel__Evaluate evaluate = VSEL__EVALUATE__INIT;
    evaluate.dataset = options->data.dataset;
    evaluate.n_methods = cli_count(options->learn.methods);
    evaluate.methods = options->learn.methods;
    evaluate.plan = options->learn.plan;
    evaluate.no_overhead = options->evaluate.no_overhead;
    evaluate.n_logics = cli_count(options->data.logics);
    evaluate.logics = options->data.logics;
    evaluate.seed = (uint32_t)options->learn.seed;
    evaluate.solver = options->data.solver;
    evaluate.split = options->learn.split;
    evaluate.test = options->evaluate.test;
    evaluate.folds = (uint32_t)options->evaluate.folds;
    bool beside = options->learn.plan && g_ascii_strcasecmp(options->learn.plan, "beside") == 0;
    evaluate.cores = (uint32_t)MAX(options->learn.cores, beside ? 2 : 1);
    evaluate.timeout_s = options->data.timeout_s;
    return evaluate;
}

void command_evaluate(struct cli *cli)
{
    Vsel__Evaluate evaluate = evaluation_of(cli);
    g_autoptr(GPtrArray) replies = NULL;
    if (!cli_ask(cli, FRAME_REQUEST(EVALUATE, evaluate, &evaluate), "evaluating", &replies))
        return;
    g_autoptr(GString) out = g_string_new(NULL);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        g_autoptr(GPtrArray) scores = scores_of_kind(replies, kind_name(kind));
        for (size_t i = 0; cli->json && i < scores->len; i++)
            print_json(out, score_json(scores->pdata[i]));
        if (!cli->json && scores->len)
            scores_print(out, scores, &evaluate);
    }
    print_flush(out);
}

void command_report(struct cli *cli)
{
    const char *path = cli->options.output.path;
    Vsel__Evaluate evaluate = evaluation_of(cli);
    g_autoptr(GPtrArray) replies = NULL;
    if (cli_ask(cli, FRAME_REQUEST(REPORT, report, &evaluate), "evaluating", &replies))
        output_file(cli, replies, path ? path : "vsel-report.html");
}

void command_export(struct cli *cli)
{
    const struct options *options = &cli->options;
    Vsel__Export export = VSEL__EXPORT__INIT;
    export.dataset = options->data.dataset;
    export.format = options->output.format;
    export.n_logics = cli_count(options->data.logics);
    export.logics = options->data.logics;
    export.solver = options->data.solver;
    export.timeout_s = options->data.timeout_s;
    g_autoptr(GPtrArray) replies = NULL;
    if (cli_ask(cli, FRAME_REQUEST(EXPORT_DATA, export_data, &export), "exporting", &replies))
        output_folder(cli, replies, options->output.path);
}
