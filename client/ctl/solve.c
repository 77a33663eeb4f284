/* The commands solve, verify and collect, which run solvers and print a result for each check. */
#include "base/clock.h"
#include "base/outcome.h"
#include "client/ctl/batch.h"
#include "client/ctl/c/artifacts.h"
#include "client/ctl/c/counterexample.h"
#include "client/ctl/commands.h"
#include "client/ctl/print.h"
#include "client/ctl/reason.h"
#include "client/lib/caller.h"

struct solving {
    bool collecting;
    Vsel__Request request;
    struct caller caller;
    Vsel__Collect collect;
    char *family;
    size_t counts[VERDICT_COUNT];
    struct ci_report report;
};

static Vsel__Request *ask_solve(struct batch *batch, size_t index)
{
    struct solving *solving = batch->data;
    solving->caller.solve.name = batch->paths->pdata[index];
    return &solving->request;
}

static Vsel__Request *ask_collect(struct batch *batch, size_t index)
{
    struct solving *solving = batch->data;
    g_free(solving->family);
    solving->collect.family = solving->family = paths_family(batch->paths->pdata[index]);
    solving->collect.name = batch->paths->pdata[index];
    return &solving->request;
}

static void show_json(const char *path, const Vsel__Check *check, const char *output,
                      const char *reproducer, GString *out)
{
    json_t *line = json_pack("{so}", "file", json_of_text(path));
    json_object_update_new(line, json_of_message(check));
    json_object_del(line, "verdict_at");
    static const char *const of_tasks[] = {"property",        "violated_file",    "violated_line",
                                           "parts",           "vacuous",          "fault",
                                           "inputs",          "more_inputs",      "path",
                                           "safe_iterations", "assumed_contracts"};
    for (size_t i = 0; !*check->property && i < G_N_ELEMENTS(of_tasks); i++)
        json_object_del(line, of_tasks[i]);
    json_object_del(line, "stubs");
    json_object_del(line, "entry_parameters");
    if (*check->property) {
        g_autofree char *statement =
            counterexample_statement(check->violated_file, check->violated_line);
        json_object_set_new(line, "violated_text", json_of_text(statement));
        json_object_del(line, "key");
    }
    json_object_set_new(line, "output", json_of_text(output));
    if (reproducer)
        json_object_set_new(line, "reproducer", json_of_text(reproducer));
    print_json(out, line);
}

/* Prints the solver's output, with the bare verdict replaced by a line such as "a.smt2: sat (z3,
 * 0.03 s)". */
static void show_text(const char *path, const Vsel__Check *check, const GString *transcript,
                      GString *out)
{
    size_t at = MIN(check->verdict_at, transcript->len);
    size_t after = MIN(at + strcspn(transcript->str + at, "\n") + 1, transcript->len);
    g_autofree char *time =
        check->cached ? g_strdup("cached") : g_strdup_printf("%.2f s", check->wall_s);
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%s: %s (%s%s", path, check->verdict, check->property,
                    *check->property ? "; " : "");
    if (*check->solver) {
        g_string_append_printf(line, "%s, %s)\n", check->agreed, time);
    } else {
        g_autoptr(GString) details = g_string_new(NULL);
        g_autofree char *headline = reason_lay_out(check, details);
        g_string_append_printf(line, "%s)\n%s", headline, details->str);
    }
    counterexample_print_remarks(path, check, line);
    if (g_str_equal(check->verdict, "false"))
        counterexample_print(check, line);
    print_plain(out, transcript->str, at);
    print_plain(out, line->str, line->len);
    if (!g_str_equal(check->checked, "execution")) /* or the verifier's trace adds only noise */
        print_plain(out, transcript->str + after, transcript->len - after);
}

static void add_to_reports(const struct batch *batch, const char *path, const Vsel__Check *check)
{
    if (batch->cli->options.c.sarif || batch->cli->options.c.junit)
        ci_report_add(&((struct solving *)batch->data)->report, path, check);
}

static void show(struct batch *batch, const char *path, const Vsel__Reply *reply, GString *out)
{
    static const int statuses[VERDICT_COUNT] = {[VERDICT_UNKNOWN] = EXIT_UNKNOWN,
                                                [VERDICT_FALSE] = EXIT_VIOLATED,
                                                [VERDICT_ERROR] = EXIT_BAD_INPUT,
                                                [VERDICT_CONFLICT] = EXIT_CONFLICT};
    struct cli *cli = batch->cli;
    struct solving *solving = batch->data;
    if (reply->body_case != VSEL__REPLY__BODY_CHECK)
        return;
    int verdict = MAX(verdict_parse(reply->check->verdict), VERDICT_UNKNOWN);
    solving->counts[verdict]++;
    /* For collect, unknown and false are ordinary results, and leave the exit status alone. */
    if (!solving->collecting || (verdict != VERDICT_UNKNOWN && verdict != VERDICT_FALSE))
        cli_raise(cli, statuses[verdict]);
    g_autofree char *reproducer = NULL;
    struct error error;
    if (caller_note(&solving->caller, &cli->channel, reply->check, path, &reproducer, &error) < 0)
        cli_fail(cli, EXIT_BAD_INPUT, "%s", error.message);
    if (reproducer)
        cli_fail(cli, EXIT_CONFLICT, "%s: a query that reproduces the conflict is in %s", path,
                 reproducer);
    artifacts_save_for_task(cli, &batch->program, reply->check);
    add_to_reports(batch, path, reply->check);
    if (solving->collecting && *reply->check->property) /* collect prints no counterexample */
        g_string_truncate(
            cli->channel.transcript,
            MIN(strcspn(cli->channel.transcript->str, "\n") + 1, cli->channel.transcript->len));
    if (cli->json)
        show_json(path, reply->check, cli->channel.transcript->str, reproducer, out);
    else
        show_text(path, reply->check, cli->channel.transcript, out);
}

static void show_failure(struct batch *batch, size_t index, const char *why, GString *out)
{
    ((struct solving *)batch->data)->counts[VERDICT_ERROR]++;
    Vsel__Check check = VSEL__CHECK__INIT;
    check.verdict = (char *)verdict_name(VERDICT_ERROR);
    check.reason = (char *)why;
    add_to_reports(batch, batch->paths->pdata[index], &check);
    if (batch->cli->json)
        show_json(batch->paths->pdata[index], &check, "", NULL, out);
}

static void print_summary(const struct solving *solving, size_t files, double wall_s)
{
    static const enum verdict order[] = {VERDICT_SAT,   VERDICT_UNSAT,   VERDICT_TRUE,
                                         VERDICT_FALSE, VERDICT_UNKNOWN, VERDICT_CONFLICT,
                                         VERDICT_ERROR};
    g_autoptr(GString) out = g_string_new(NULL);
    g_string_printf(out, "%zu files in %.1f s", files, wall_s);
    const char *separator = ": ";
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        if (solving->counts[order[i]]) {
            g_string_append_printf(out, "%s%zu %s", separator, solving->counts[order[i]],
                                   verdict_name(order[i]));
            separator = ", ";
        }
    }
    g_string_append_c(out, '\n');
    print_flush(out);
}

static void run(struct cli *cli, struct solving *solving)
{
    double started_s = clock_now_s();
    g_autoptr(GPtrArray) paths = paths_of_inputs(cli);
    struct batch batch = {cli,
                          paths,
                          solving->collecting ? "collecting" : "solving",
                          solving,
                          solving->collecting ? ask_collect : ask_solve,
                          show,
                          .show_failure = show_failure};
    ci_report_init(&solving->report);
    if (artifacts_are_possible(cli, paths->len) && batch_run(&batch)) {
        artifacts_save_reports(cli, &solving->report);
        if (!cli->json && !cli->options.run.no_summary && paths->len > 1)
            print_summary(solving, paths->len, clock_now_s() - started_s);
    }
    ci_report_done(&solving->report);
    g_free(solving->family);
}

void command_solve(struct cli *cli)
{
    const struct run_options *options = &cli->options.run;
    struct solving solving = {.caller = {.solve = VSEL__SOLVE__INIT,
                                         .record = options->record,
                                         .replay = options->replay}};
    Vsel__Solve *solve = &solving.caller.solve;
    solve->timeout_s = options->timeout_s;
    solve->solver = options->solver;
    solve->cores = (uint32_t)options->cores;
    solve->memory_mib = (uint32_t)options->memory_mib;
    solve->label = options->label;
    solve->cross_check = options->cross_check;
    solve->no_cache = options->no_cache;
    solving.request = *FRAME_REQUEST(SOLVE, solve, solve);
    struct error error;
    solving.caller.without_winners = cli->takes == TAKES_TASKS;
    if (caller_prepare(&solving.caller, &error) < 0) {
        cli_fail(cli, EXIT_BAD_INPUT, "%s", error.message);
    } else if (cli_connect(cli)) {
        caller_queue_winners(&solving.caller, &cli->channel);
        run(cli, &solving);
    }
    if (solving.caller.unrecorded)
        cli_fail(cli, 0, CALLER_UNRECORDED, solving.caller.unrecorded, solving.caller.replay);
    caller_done(&solving.caller);
}

void command_collect(struct cli *cli)
{
    const struct options *options = &cli->options;
    struct solving solving = {.collecting = true, .collect = VSEL__COLLECT__INIT};
    solving.collect.dataset = options->collect.dataset;
    solving.collect.timeout_s = options->run.timeout_s;
    solving.collect.memory_mib = (uint32_t)options->run.memory_mib;
    solving.collect.solver = options->run.solver;
    solving.collect.grid = (uint32_t)options->collect.grid;
    solving.collect.again = options->collect.again;
    solving.collect.seed = (uint32_t)options->collect.seed;
    solving.request = *FRAME_REQUEST(COLLECT, collect, &solving.collect);
    run(cli, &solving);
}
