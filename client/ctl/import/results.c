#include "client/ctl/import/results.h"

#include "base/property.h"
#include "client/ctl/import/headroom.h"
#include "frame.h"

#include <errno.h>

enum { MAX_RUNS = 2000 }; /* for one input, since its runs are sent in one frame */

static void free_input(void *data)
{
    Vsel__ImportInput *message = ((struct result_input *)data)->message;
    if (message->row)
        message->row->scenario = message->row->feature_names = message->row->dataset = NULL;
    frame_free(message);
    g_free(data);
}

void results_init(struct results *results)
{
    *results = (struct results){g_ptr_array_new_with_free_func(free_input),
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), 0};
}

void results_done(struct results *results)
{
    g_ptr_array_unref(results->inputs);
    g_hash_table_unref(results->by_key);
}

static char *key_of_row(const char *scenario, const char *name)
{
    return g_strconcat("\n", scenario, "\n", name, NULL);
}

Vsel__ImportInput *results_find(const struct results *results, const char *scenario,
                                const char *name)
{
    g_autofree char *key = key_of_row(scenario, name);
    const struct result_input *input = g_hash_table_lookup(results->by_key, key);
    return input ? input->message : NULL;
}

/* Finds or adds the row's input. A C task under two time limits counts as two inputs, since runs
 * from different experiments cannot be compared. */
static Vsel__ImportInput *input_for(struct results *results, const struct result_row *row,
                                    const char *property)
{
    g_autofree char *key =
        row->scenario
            ? key_of_row(row->scenario, row->input)
            : g_strdup_printf("%s %g %s", property ? property : "",
                              property && row->limit_stated ? row->limit_s : 0, row->input);
    struct result_input *input = g_hash_table_lookup(results->by_key, key);
    if (input)
        return input->message;
    input = g_new(struct result_input, 1);
    *input = (struct result_input){g_new(Vsel__ImportInput, 1), property};
    vsel__import_input__init(input->message);
    input->message->name = g_strdup(row->input);
    input->message->family = *row->family ? g_strdup(row->family) : g_path_get_dirname(row->input);
    g_ptr_array_add(results->inputs, input);
    g_hash_table_insert(results->by_key, g_steal_pointer(&key), input);
    return input->message;
}

static int check_verdicts(const struct result_row *row, struct error *error)
{
    const enum verdict verdicts[] = {run_status_verdict(row->status), row->expected};
    for (size_t i = 0; i < G_N_ELEMENTS(verdicts); i++) {
        bool of_task = verdicts[i] == VERDICT_TRUE || verdicts[i] == VERDICT_FALSE;
        if (verdict_is_decided(verdicts[i]) && of_task != (*row->property != '\0'))
            return error_set(error, -EINVAL, "%s: %s is for %s", i ? "expected" : "answer",
                             verdict_name(verdicts[i]),
                             of_task ? "a C task, which needs a property"
                                     : "a script, which has no property");
    }
    return 0;
}

static int add_run(Vsel__ImportInput *input, const struct result_row *row, struct error *error)
{
    bool decided = run_status_solves(row->status);
    double wall_s = row->wall_s >= 0 ? row->wall_s : row->cpu_s;
    input->untimed |= decided && wall_s < 0;
    wall_s = wall_s >= 0 ? wall_s : decided ? 0 : row->limit_s;
    for (size_t i = 0; i < input->n_runs; i++) {
        const Vsel__Run *earlier = input->runs[i];
        if (!g_str_equal(earlier->solver, row->solver) ||
            !g_str_equal(earlier->version, row->version))
            continue;
        if (run_status_parse(earlier->status) == (int)row->status && earlier->wall_s == wall_s)
            return 0;
        return error_set(error, -EINVAL,
                         "an earlier row has another result of %.100s on this input", row->solver);
    }
    if (input->n_runs == MAX_RUNS)
        return error_set(error, -EINVAL, "an input can have at most %d solvers", MAX_RUNS);
    input->runs = g_renew(Vsel__Run *, input->runs, input->n_runs + 1);
    Vsel__Run *run = input->runs[input->n_runs++] = g_new(Vsel__Run, 1);
    vsel__run__init(run);
    run->solver = g_strdup(row->solver);
    run->version = g_strdup(row->version);
    run->status = g_strdup(run_status_name(row->status));
    run->wall_s = wall_s;
    run->cpu_s = row->cpu_s >= 0 ? row->cpu_s : wall_s;
    return 0;
}

/* Checks now and then that there is memory for the rows up to the next check, and for the tables of
 * inputs to double. */
static int check_memory(struct results *results, const struct result_row *row, struct error *error)
{
    enum { ROW_BYTES = 1024, TABLE_BYTES_PER_INPUT = 128, CHECK_BYTES = 4 << 20 };
    results->unchecked_bytes += ROW_BYTES + 3 * strlen(row->input) + strlen(row->family) +
                                strlen(row->solver) + strlen(row->version);
    if (results->inputs->len && results->unchecked_bytes < CHECK_BYTES)
        return 0;
    results->unchecked_bytes = 0;
    return headroom_check(
        (size_t)4 * CHECK_BYTES + (size_t)TABLE_BYTES_PER_INPUT * results->inputs->len, error);
}

int results_add(struct results *results, const struct result_row *row, struct error *error)
{
    int property = property_parse(row->property);
    if (*row->property && property < 0)
        return error_set(error, -EINVAL, "property: expected %s, not \"%.40s\"", PROPERTY_NAMES,
                         row->property);
    if (!g_utf8_validate(row->solver, -1, NULL) || !g_utf8_validate(row->version, -1, NULL))
        return error_set(error, -EINVAL, "solver: the name is not UTF-8; save the file as UTF-8");
    if (row->status == RUN_CENSORED)
        return error_set(error, -EINVAL,
                         "answer: a censored run is from a race that stopped it early, so its time "
                         "is unknown; import only inputs on which every solver ran to its end");
    int r = check_verdicts(row, error);
    if (r < 0 || (r = check_memory(results, row, error)) < 0)
        return r;
    Vsel__ImportInput *input =
        input_for(results, row, property < 0 ? NULL : property_name((enum property)property));
    if (row->fold && input->fold && row->fold != input->fold)
        return error_set(error, -EINVAL, "it is both in the training set and in the test set");
    input->fold = row->fold ? row->fold : input->fold;
    input->limit_s = MAX(input->limit_s, row->limit_s);
    if (row->expected && !*input->expected)
        input->expected = g_strdup(verdict_name(row->expected));
    if (row->expected && verdict_parse(input->expected) != (int)row->expected)
        return error_set(error, -EINVAL, "expected: an earlier row of this input says %s",
                         input->expected);
    return add_run(input, row, error);
}

int results_add_score(struct results *results, struct result_row row, double score_s,
                      struct error *error)
{
    row.family = row.property = row.version = "";
    row.status = score_s < row.limit_s ? RUN_SOLVED : RUN_TIMEOUT;
    row.wall_s = row.cpu_s = MIN(score_s, row.limit_s);
    return results_add(results, &row, error);
}
