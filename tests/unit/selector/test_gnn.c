#include "suites.h"
#include "train/learners/gnn_backward.h"
#include "train/learners/gnn_training.h"
#include "train/learners/work.h"
#include "train/method.h"

#include <math.h>

enum { SOLVERS = 3, GRAPHS = 12 };

static struct hyperparameters hyperparameters_of(const char *settings)
{
    g_autofree char *name = g_strconcat("sibyl:", settings, NULL);
    struct method method = method_named(name);
    return method_hyperparameters(&method, 0, 0, 0);
}

static struct graph *random_graph(uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autofree char *script = random_script(random);
    return graph_of(script);
}

/* Every node is a class of its own, and every edge a bundle. */
static struct wl_partition *unfolded(const struct graph *graph, size_t layers)
{
    struct wl_partition *plain = g_new0(struct wl_partition, 1);
    *plain = (struct wl_partition){layers, graph->nodes, .sizes = g_new0(float, graph->nodes)};
    for (size_t index = 0; index <= layers; index++) {
        struct level *level = &plain->levels[index];
        *level = (struct level){graph->nodes, g_new0(uint32_t, graph->nodes),
                                g_new0(uint32_t, graph->nodes + 1),
                                g_new0(struct bundle, graph->nodes + 2 * graph->link_count)};
        for (uint32_t node = 0, next = 0; node < graph->nodes; level->starts[++node] = next) {
            struct bundle *loop = &level->bundles[next++];
            *loop = (struct bundle){node, 0, 1};
            const uint32_t *link = graph->links;
            for (uint32_t from = 0; from < graph->nodes; from++) {
                for (uint32_t i = 0; i < graph->degrees[from]; i++, link++) {
                    bool to_context = graph->tokens[*link] == TOKEN_context;
                    if (*link == node)
                        level->bundles[next++] = (struct bundle){from, to_context ? 2 : 0, 1};
                    if (from == node && !to_context)
                        level->bundles[next++] = (struct bundle){*link, 1, 1};
                }
            }
            for (const struct bundle *edge = loop + 1; edge < level->bundles + next; edge++)
                loop->type += edge->type / (float)(level->bundles + next - loop - 1);
            level->below[node] = index ? node : graph->tokens[node];
            plain->sizes[node] = 1;
        }
    }
    return plain;
}

/* A weighted sum of the scores. */
static double run(const Stored__Gnn *gnn, const struct wl_partition *wl_partition,
                  const struct kernels *kernels, float *gradient)
{
    static const float weights[SOLVERS] = {30, -50, 20};
    struct gnn_pass pass;
    gnn_forward(&pass, gnn, wl_partition, kernels, gradient);
    if (gradient)
        gnn_backward(&pass, weights, gradient);
    double sum = 0;
    for (size_t s = 0; s < SOLVERS; s++)
        sum += (double)weights[s] * pass.values[GNN_DENSE_LAYERS][s];
    gnn_pass_done(&pass);
    return sum;
}

static const char *const networks[] = {"layers=0", "layers=1,jumping=no", "layers=2",
                                       "layers=3,jumping=no"};

START_TEST(folding_and_the_choice_of_kernels_change_nothing)
{
    struct hyperparameters hyperparameters = hyperparameters_of(networks[_i]);
    Stored__Gnn *gnn = gnn_new(&hyperparameters, SOLVERS);
    size_t count = gnn->n_parameters;
    for (uint32_t seed = 0; seed < 4; seed++) {
        g_autoptr(graph_t) graph = random_graph(seed);
        g_autoptr(wl_partition_t) folded = wl_partition_new(graph, gnn->layers),
                                  plain = unfolded(graph, gnn->layers);
        g_autofree float *gradients = g_new0(float, 3 * count);
        double best = run(gnn, folded, best_kernels(), gradients);
        ck_assert_double_eq(run(gnn, folded, &portable_kernels, gradients + count), best);
        ck_assert_mem_eq(gradients, gradients + count, count * sizeof *gradients);
        ck_assert_double_eq_tol(run(gnn, plain, best_kernels(), gradients + 2 * count), best, 1e-4);
        float furthest = 0;
        for (size_t i = 0; i < count; i++)
            furthest = fmaxf(furthest, fabsf(gradients[i] - gradients[2 * count + i]));
        ck_assert_float_lt(furthest, 1e-4F);
    }
    stored__gnn__free_unpacked(gnn, NULL);
}

/* Along the gradient within each block of parameters, where single steps would drown in rounding.
 */
START_TEST(the_gradient_is_the_slope_in_each_block)
{
    struct hyperparameters hyperparameters = hyperparameters_of(networks[_i]);
    Stored__Gnn *gnn = gnn_new(&hyperparameters, SOLVERS);
    struct gnn_layout layout = gnn_layout_of(gnn);
    g_autoptr(graph_t) graph = random_graph(1);
    g_autoptr(wl_partition_t) wl_partition = wl_partition_new(graph, gnn->layers);
    g_autofree float *gradient = g_new0(float, gnn->n_parameters);
    g_autofree float *kept = g_memdup2(gnn->parameters, gnn->n_parameters * sizeof *kept);
    run(gnn, wl_partition, best_kernels(), gradient);

    const size_t fields[] = {0, offsetof(struct gat, biases), offsetof(struct gat, attention),
                             offsetof(struct gat, by_type), offsetof(struct gat, output_biases)};
    size_t starts[WL_PARTITION_MAX_LAYERS * G_N_ELEMENTS(fields)] = {0}, blocks = 0;
    for (; blocks < gnn->layers * G_N_ELEMENTS(fields); blocks++)
        starts[blocks] = (blocks / 5 * sizeof(struct gat) + fields[blocks % 5]) / sizeof(float);
    starts[blocks++] = layout.pooling;
    memcpy(starts + blocks, layout.dense, sizeof layout.dense);
    for (size_t b = 0; b < blocks + GNN_DENSE_LAYERS; b++) {
        double squares = 0, sides[2];
        for (size_t i = starts[b]; i < starts[b + 1]; i++)
            squares += (double)gradient[i] * gradient[i];
        ck_assert_double_gt(squares, 0);
        double step = fmin(0.05, 2e-3 / sqrt(squares));
        for (int side = 0; side < 2; side++) {
            for (size_t i = starts[b]; i < starts[b + 1]; i++)
                gnn->parameters[i] =
                    kept[i] + (float)((side ? step : -step) * gradient[i] / sqrt(squares));
            sides[side] = run(gnn, wl_partition, best_kernels(), NULL);
        }
        memcpy(gnn->parameters, kept, gnn->n_parameters * sizeof *kept);
        ck_assert_double_eq_tol((sides[1] - sides[0]) / (2 * step), sqrt(squares),
                                0.05 * sqrt(squares) + 1e-5);
    }
    stored__gnn__free_unpacked(gnn, NULL);
}

START_TEST(the_losses_are_as_worked_by_hand)
{
    static const float scores[] = {0.3F, 0.25F, 9, 0.5F}, costs[] = {4, 1, NAN, 4};
    float slopes[4];
    /* By rank 1, 0, 3: the pairs lack 0.15, 0.45 and 0.3. The last is a tie. */
    ck_assert_double_eq_tol(gnn_loss(scores, costs, 4, 0, slopes), 0.9, 1e-6);
    ck_assert_mem_eq(slopes, ((float[]){0, -2, 0, 2}), sizeof slopes);
    ck_assert_double_eq_tol(gnn_loss(scores, costs, 4, 2, slopes), 1.5 * 0.6, 1e-6);
    ck_assert_mem_eq(slopes, ((float[]){1.5F, -3, 0, 1.5F}), sizeof slopes);
}

static GString *train(const char *settings, const char *checkpoint, size_t *epochs)
{
    struct hyperparameters hyperparameters = hyperparameters_of(settings);
    struct wl_partition *partitions[GRAPHS];
    float costs[GRAPHS * SOLVERS];
    for (uint32_t i = 0; i < GRAPHS * SOLVERS; i++)
        costs[i] = hyperparameters.values[SETTING_LOSS] == GNN_LOSS_COST ? 1 : (float)(i * 7 % 5);
    for (uint32_t i = 0; i < GRAPHS; i++) {
        g_autoptr(graph_t) graph = random_graph(i);
        partitions[i] = wl_partition_new(graph, grid_size(&hyperparameters, SETTING_LAYERS));
    }
    Stored__Gnn *gnn = gnn_new(&hyperparameters, SOLVERS);
    *epochs =
        gnn_train(gnn, &(struct gnn_training_set){GRAPHS, SOLVERS, partitions, costs, checkpoint},
                  &hyperparameters);
    GString *bytes =
        g_string_new_len((char *)gnn->parameters, (gssize)(gnn->n_parameters * sizeof(float)));
    stored__gnn__free_unpacked(gnn, NULL);
    for (size_t i = 0; i < GRAPHS; i++)
        wl_partition_free(partitions[i]);
    return bytes;
}

#define SHORT_RUN "layers=1,loss=rank,epochs=4,batch=3,balanced=yes"

static char *checkpoint_path, *early_copy;
static gsize early_length;

static void copy_first_checkpoint(double done)
{
    (void)done;
    if (!early_copy)
        g_file_get_contents(checkpoint_path, &early_copy, &early_length, NULL);
}

START_TEST(training_resumes_to_the_same_network_on_any_threads)
{
    g_autofree char *folder = scratch_folder();
    g_autofree char *path = checkpoint_path = g_build_filename(folder, "c", NULL);
    size_t epochs;
    work_set_up(1, copy_first_checkpoint);
    g_autoptr(GString) whole = train(SHORT_RUN, path, &epochs);
    work_set_up(3, NULL);
    for (gsize cut = 0; cut < 2; cut++) {
        ck_assert(g_file_set_contents(path, early_copy, (gssize)(early_length - cut), NULL));
        g_autoptr(GString) resumed = train(SHORT_RUN, path, &epochs);
        ck_assert_uint_eq(epochs, cut ? 4 : 3);
        ck_assert(g_string_equal(whole, resumed));
    }
    g_string_free(train(SHORT_RUN ",rate=0.01", path, &epochs), TRUE);
    ck_assert_uint_eq(epochs, 4);
    g_free(early_copy);
}

/* All costs tie, so the loss never falls: after the first epoch, five drops of four epochs each. */
START_TEST(training_ends_when_the_rate_has_dropped_far_enough)
{
    size_t epochs;
    g_string_free(train("layers=0,loss=cost", NULL, &epochs), TRUE);
    ck_assert_uint_eq(epochs, 1 + 5 * 4);
}

void gnn_tests(TCase *tests)
{
    tcase_add_loop_test(tests, folding_and_the_choice_of_kernels_change_nothing, 0,
                        G_N_ELEMENTS(networks));
    tcase_add_loop_test(tests, the_gradient_is_the_slope_in_each_block, 0, G_N_ELEMENTS(networks));
    tcase_add_test(tests, the_losses_are_as_worked_by_hand);
    tcase_add_test(tests, training_resumes_to_the_same_network_on_any_threads);
    tcase_add_test(tests, training_ends_when_the_rate_has_dropped_far_enough);
}
