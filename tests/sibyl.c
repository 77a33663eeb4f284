/* sibyl ACTION METHOD THREADS FILE...: Sibyl's parts by themselves, for tools/bench/sibyl.py.
 *
 *   check   writes `parameters`, and for each file `scoresN` and `gradientN`, as bare floats
 *   time    prints the seconds for building the graphs, for that with the daemon's first pass,
 *           for scoring them and for one epoch,
 *           and then its peak memory in KiB
 *
 * Solver s costs (5 s + 3 n) mod 7 on the file with number n. */
#include "base/clock.h"
#include "shipped.h"
#include "solve/smt_analysis.h"
#include "train/learners/gnn_backward.h"
#include "train/learners/gnn_training.h"
#include "train/learners/work.h"
#include "train/method.h"

#include <stdio.h>

enum { SOLVERS = 6 };

static void save(const char *name, size_t number, const float *values, size_t count)
{
    g_autofree char *path = g_strdup_printf("%s%zu", name, number);
    if (!g_file_set_contents(path, (const char *)values, (gssize)(count * sizeof *values), NULL))
        g_error("cannot write %s", path);
}

/* As the daemon does it: after the pass that checks the script and takes its features. */
static struct graph *read_graph(const char *path, double *building_s)
{
    g_autofree char *text = NULL;
    gsize length;
    if (!g_file_get_contents(path, &text, &length, NULL))
        g_error("cannot read %s", path);
    struct smt_script *script = smt_script_new(1000000);
    g_string_append_len(script->text, text, (gssize)length);
    script->complete = true;
    struct smt_state *state = smt_state_new(script, shipped_config(), SMT_KEEP_TEXT);
    g_autoptr(GString) replies = g_string_new(NULL);
    for (enum smt_need need = SMT_NEEDS_INPUT; need != SMT_NEEDS_CHECK && need != SMT_FINISHED;)
        need = smt_state_advance(state, &(size_t){SIZE_MAX}, replies);
    struct graph *graph = graph_of_state(state, building_s);
    smt_state_free(state);
    if (!graph)
        g_error("%s has no graph", path);
    return graph;
}

static void check(const Stored__Gnn *gnn, const struct gnn_training_set *training_set, double unit)
{
    save("parameters", 0, gnn->parameters, gnn->n_parameters);
    for (size_t n = 0; n < training_set->graphs; n++) {
        g_autofree float *gradient = g_new0(float, gnn->n_parameters);
        float by_scores[SOLVERS];
        struct gnn_pass pass;
        gnn_forward(&pass, gnn, training_set->partitions[n], best_kernels(), true);
        gnn_loss(pass.values[GNN_DENSE_LAYERS], training_set->costs + n * SOLVERS, SOLVERS, unit,
                 by_scores);
        gnn_backward(&pass, by_scores, gradient);
        save("scores", n, pass.values[GNN_DENSE_LAYERS], SOLVERS);
        save("gradient", n, gradient, gnn->n_parameters);
        gnn_pass_done(&pass);
    }
}

int main(int argc, char **argv)
{
    if (argc < 5 || sodium_init() < 0 || !shipped_config())
        return EXIT_FAILURE;
    struct method method = method_named(argv[2]);
    struct hyperparameters hyperparameters = method_hyperparameters(&method, 0, 0, 1);
    work_set_up((unsigned)g_ascii_strtoull(argv[3], NULL, 10), NULL);
    size_t count = (size_t)argc - 4;
    Stored__Gnn *gnn = gnn_new(&hyperparameters, SOLVERS);
    g_autoptr(GPtrArray) graphs = g_ptr_array_new_with_free_func((GDestroyNotify)graph_free);
    g_autoptr(GPtrArray) partitions =
        g_ptr_array_new_with_free_func((GDestroyNotify)wl_partition_free);
    g_autofree float *costs = g_new0(float, count *SOLVERS);
    for (size_t i = 0; i < count * SOLVERS; i++)
        costs[i] = (float)((5 * (i % SOLVERS) + 3 * (i / SOLVERS)) % 7);

    double times_s[4] = {clock_now_s()};
    double building_s = 0;
    for (size_t n = 0; n < count; n++) {
        double one_s;
        g_ptr_array_add(graphs, read_graph(argv[4 + n], &one_s));
        building_s += one_s;
    }
    times_s[1] = clock_now_s();
    for (size_t n = 0; n < count; n++)
        g_free(gnn_view(gnn, graphs->pdata[n]));
    times_s[2] = clock_now_s();
    for (size_t n = 0; n < count; n++)
        g_ptr_array_add(partitions, wl_partition_new(graphs->pdata[n], gnn->layers));
    struct gnn_training_set training_set = {
        count, SOLVERS, (struct wl_partition **)partitions->pdata, .costs = costs};
    if (g_str_equal(argv[1], "check"))
        check(gnn, &training_set, hyperparameters.values[SETTING_LOSS]);
    else
        gnn_train(gnn, &training_set, &hyperparameters);
    times_s[3] = clock_now_s();
    printf("%.6f\n", building_s);
    for (size_t i = 1; i < G_N_ELEMENTS(times_s); i++)
        printf("%.6f\n", times_s[i] - times_s[i - 1]);
    stored__gnn__free_unpacked(gnn, NULL);
    g_autofree char *status = NULL;
    if (g_file_get_contents("/proc/self/status", &status, NULL, NULL))
        printf("%ld\n", strtol(strstr(status, "VmHWM:") + strlen("VmHWM:"), NULL, 10));
    return 0;
}
