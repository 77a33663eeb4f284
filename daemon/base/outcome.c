#include "base/outcome.h"

#include <errno.h>

static const char *const verdict_names[VERDICT_COUNT] = {
    [VERDICT_UNKNOWN] = "unknown", [VERDICT_SAT] = "sat",     [VERDICT_UNSAT] = "unsat",
    [VERDICT_TRUE] = "true",       [VERDICT_FALSE] = "false", [VERDICT_CONFLICT] = "conflict",
    [VERDICT_ERROR] = "error",
};

static const char *const status_names[RUN_STATUS_COUNT] = {
    [RUN_UNKNOWN] = "unknown",     [RUN_SAT] = "sat",
    [RUN_UNSAT] = "unsat",         [RUN_TRUE] = "true",
    [RUN_FALSE] = "false",         [RUN_ERROR] = "error",
    [RUN_CRASH] = "crash",         [RUN_TIMEOUT] = "timeout",
    [RUN_MEMOUT] = "memout",       [RUN_OUTPUT_LIMIT] = "output-limit",
    [RUN_CENSORED] = "censored",   [RUN_SOLVED] = "solved",
    [RUN_BAD_MODEL] = "bad-model",
};

static const char *const checked_names[CHECKED_COUNT] = {"no", "model", "second-solver",
                                                         "execution"};

static int find(const char *const *names, int count, const char *name)
{
    for (int i = 0; i < count; i++)
        if (g_ascii_strcasecmp(names[i], name) == 0)
            return i;
    return -EINVAL;
}

const char *verdict_name(enum verdict verdict)
{
    return verdict_names[verdict];
}

const char *run_status_name(enum run_status status)
{
    return status_names[status];
}

const char *checked_name(enum checked checked)
{
    return checked_names[checked];
}

int checked_parse(const char *name)
{
    return find(checked_names, CHECKED_COUNT, name);
}

int verdict_parse(const char *name)
{
    return find(verdict_names, VERDICT_COUNT, name);
}

int run_status_parse(const char *name)
{
    return find(status_names, RUN_STATUS_COUNT, name);
}

enum verdict run_status_verdict(enum run_status status)
{
    static const enum verdict verdicts[RUN_STATUS_COUNT] = {[RUN_SAT] = VERDICT_SAT,
                                                            [RUN_UNSAT] = VERDICT_UNSAT,
                                                            [RUN_TRUE] = VERDICT_TRUE,
                                                            [RUN_FALSE] = VERDICT_FALSE};
    return verdicts[status];
}

bool verdict_is_decided(enum verdict verdict)
{
    return verdict >= VERDICT_SAT && verdict <= VERDICT_FALSE;
}

bool run_status_solves(enum run_status status)
{
    return status == RUN_SOLVED || verdict_is_decided(run_status_verdict(status));
}

enum verdict verdict_opposite(enum verdict verdict)
{
    static const enum verdict opposites[VERDICT_COUNT] = {[VERDICT_SAT] = VERDICT_UNSAT,
                                                          [VERDICT_UNSAT] = VERDICT_SAT,
                                                          [VERDICT_TRUE] = VERDICT_FALSE,
                                                          [VERDICT_FALSE] = VERDICT_TRUE};
    return opposites[verdict];
}

enum verdict verdict_join(enum verdict one, enum verdict other)
{
    if (one == VERDICT_UNKNOWN || other == VERDICT_UNKNOWN)
        return one == VERDICT_UNKNOWN ? other : one;
    return one == other ? one : VERDICT_CONFLICT;
}

int verdict_weight(enum verdict verdict)
{
    static const int weights[VERDICT_COUNT] = {
        [VERDICT_UNKNOWN] = 1, [VERDICT_ERROR] = 2, [VERDICT_FALSE] = 3, [VERDICT_CONFLICT] = 4};
    return weights[verdict];
}

struct run run_unhindered(struct run run)
{
    const double least_cpu_ratio = 0.85;
    if (run.cpu_s < least_cpu_ratio * run.wall_s) {
        run.wall_s = run.cpu_s;
        run.status = run.status == RUN_TIMEOUT ? RUN_CENSORED : run.status;
    }
    return run;
}

void check_result_init(struct check_result *check)
{
    *check = (struct check_result){.runs = g_array_new(FALSE, FALSE, sizeof(struct run))};
}

void check_result_done(struct check_result *check)
{
    g_clear_pointer(&check->reason, g_free);
    g_clear_pointer(&check->runs, g_array_unref);
}

struct check_result check_result_copy(const struct check_result *check)
{
    struct check_result copy = *check;
    copy.reason = g_strdup(check->reason);
    copy.runs = g_array_copy(check->runs);
    return copy;
}

static void clear_check(void *check)
{
    check_result_done(check);
}

GArray *check_results_new(void)
{
    GArray *checks = g_array_new(FALSE, FALSE, sizeof(struct check_result));
    g_array_set_clear_func(checks, clear_check);
    return checks;
}

void check_result_conclude(struct check_result *check)
{
    const struct run *fastest = NULL;
    for (size_t i = 0; i < check->runs->len; i++) {
        const struct run *run = &g_array_index(check->runs, struct run, i);
        if (!run->trusted || run->status == RUN_SOLVED)
            continue;
        check->verdict = verdict_join(check->verdict, run_status_verdict(run->status));
        if (!fastest || run->wall_s < fastest->wall_s)
            fastest = run;
    }
    if (fastest && check->verdict != VERDICT_CONFLICT) {
        check->solver = fastest->solver;
        check->wall_s = fastest->wall_s;
    }
}

GArray *check_result_bad_models(const struct check_result *check)
{
    GArray *runs = NULL;
    for (size_t i = 0; i < check->runs->len; i++) {
        const struct run *run = &g_array_index(check->runs, struct run, i);
        if (run->status != RUN_BAD_MODEL)
            continue;
        runs = runs ? runs : g_array_new(FALSE, FALSE, sizeof *run);
        g_array_append_vals(runs, run, 1);
    }
    return runs;
}

void check_result_contradict(struct check_result *check, const char *who, enum verdict verdict)
{
    check->reason = g_strdup_printf("%s: %s; %s: %s", check->solver, verdict_name(check->verdict),
                                    who, verdict_name(verdict));
    check->verdict = VERDICT_CONFLICT;
    check->solver = check->confirmer = NULL;
    check->checked = CHECKED_NO;
}

double runs_cpu_s(const GArray *runs)
{
    double cpu_s = 0;
    for (size_t i = 0; i < runs->len; i++)
        cpu_s += g_array_index(runs, struct run, i).cpu_s;
    return cpu_s;
}
