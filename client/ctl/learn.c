/* train, evaluate and model. */
#include "base/kind.h"
#include "ctl/commands.h"
#include "ctl/print.h"

#include <stdio.h>

void command_train(struct cli *cli)
{
    if (cli_count(cli->methods) > 1) {
        cli_fail(cli, EXIT_BAD_INPUT, "train takes one --method");
        return;
    }
    Vsel__Train train = VSEL__TRAIN__INIT;
    train.dataset = cli->dataset;
    train.method = cli->methods ? cli->methods[0] : NULL;
    train.n_logics = cli_count(cli->logics);
    train.logics = cli->logics;
    train.solver = cli->solver;
    train.seed = (uint32_t)cli->seed;
    train.n_mappings = cli_count(cli->mappings);
    train.mappings = cli->mappings;
    g_autoptr(GPtrArray) replies = NULL;
    if (!cli_ask(cli, FRAME_REQUEST(TRAIN, train, &train), "training", &replies))
        return;
    if (cli->json) {
        print_replies(replies, true, NULL);
        return;
    }
    for (size_t i = 0; i < replies->len; i++) {
        const Vsel__Trained *trained = ((Vsel__Reply *)replies->pdata[i])->trained;
        printf("Trained model %s (%s) on %u %s. %s\n", trained->model, trained->method,
               trained->instances, kind_parse(trained->kind) == KIND_C ? "C tasks" : "inputs",
               trained->promoted ? "It serves from now on."
                                 : "It does not serve, since its solvers ran elsewhere; see --map "
                                   "and select --model.");
    }
}

void command_evaluate(struct cli *cli)
{
    struct column columns[] = {
        {"input", "kind", 0},
        {"method", "method", 0},
        {"PAR-2 sum", "par2", 1},
        {"solved", "solved", 0},
        {"of", "instances", 0},
        {"wrong", "wrong", 0},
        {"gap closed", "gap_closed", 3},
        {"SV-COMP score", "score", 0},
        {0},
    };
    Vsel__Evaluate evaluate = VSEL__EVALUATE__INIT;
    evaluate.grouped = cli->split && g_ascii_strcasecmp(cli->split, "grouped") == 0;
    if (cli->split &&
        (cli->test || (!evaluate.grouped && g_ascii_strcasecmp(cli->split, "random")))) {
        cli_fail(cli, EXIT_BAD_INPUT, "give --split random, --split grouped or --test NAME");
        return;
    }
    evaluate.dataset = cli->dataset;
    evaluate.n_methods = cli_count(cli->methods);
    evaluate.methods = cli->methods;
    evaluate.n_logics = cli_count(cli->logics);
    evaluate.logics = cli->logics;
    evaluate.seed = (uint32_t)cli->seed;
    evaluate.solver = cli->solver;
    evaluate.test = cli->test;
    evaluate.folds = (uint32_t)cli->folds;
    evaluate.cores = (uint32_t)MAX(cli->cores, 1);
    evaluate.timeout_s = cli->timeout_s;
    g_autoptr(GPtrArray) replies = NULL;
    if (!cli_ask(cli, FRAME_REQUEST(EVALUATE, evaluate, &evaluate), "evaluating", &replies))
        return;
    if (!cli->json)
        printf("Replayed on %u core%s, %s.\n", evaluate.cores, evaluate.cores == 1 ? "" : "s",
               cli->test          ? "on the test set"
               : evaluate.grouped ? "with whole families left out"
                                  : "with random folds");
    bool has_tasks =
        kind_parse(((Vsel__Reply *)replies->pdata[replies->len - 1])->score->kind) == KIND_C;
    if (!has_tasks)
        columns[G_N_ELEMENTS(columns) - 2].field = NULL;
    print_replies(replies, cli->json, columns + !has_tasks);
    if (has_tasks && !cli->json)
        puts("The score counts every answer, with no witness checked.");
}

void command_model(struct cli *cli)
{
    static const struct column columns[] = {
        {"model", "model", 0},   {"input", "kind", 0},       {"method", "method", 0},
        {"active", "active", 0}, {"inputs", "instances", 0}, {"imported", "imported", 0},
        {"trained", "time", 0},  {"data set", "dataset", 0}, {0},
    };
    Vsel__Models models = VSEL__MODELS__INIT;
    models.use = cli->use;
    g_autoptr(GPtrArray) replies = NULL;
    if (!cli_ask(cli, FRAME_REQUEST(MODELS, models, &models), NULL, &replies))
        return;
    print_replies(replies, cli->json, columns);
    if (!cli->json && !replies->len)
        puts("No model has been trained. The fixed schedules serve.");
}
