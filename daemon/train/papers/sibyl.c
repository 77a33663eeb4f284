/* Gives a part Sibyl's network, and for `sibyl-schedule` trees that also read its pooled vector. */
#include "selector/graph_bytes.h"
#include "train/draft.h"
#include "train/learners/gnn_training.h"
#include "train/learners/work.h"

#include <math.h>

enum { LEAST_GRAPHS = 10 };

struct graphs {
    const struct draft *draft;
    const struct hyperparameters *hyperparameters;
    struct wl_partition **partitions; /* of each row, or NULL */
    struct instance *rows;            /* copies, with the longer features */
};

static void fold_row(size_t row, void *data)
{
    const struct graphs *g = data;
    g_autoptr(graph_t) graph = graph_from_bytes(g->draft->rows[row]->graph);
    if (graph && graph->nodes <= grid_size(g->hyperparameters, SETTING_CAP))
        g->partitions[row] = wl_partition_new(graph, grid_size(g->hyperparameters, SETTING_LAYERS));
}

static void train_network(const struct graphs *g)
{
    const struct draft *draft = g->draft;
    Stored__Part *part = draft->part;
    g_autofree struct wl_partition **partitions = g_new0(struct wl_partition *, draft->row_count);
    g_autofree float *costs = g_new0(float, draft->row_count * part->n_solvers);
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, part->logic, -1);
    g_autofree char *path =
        draft->checkpoints ? g_build_filename(draft->checkpoints, name, NULL) : NULL;
    struct gnn_training_set training_set = {0, part->n_solvers, partitions, costs, path};
    for (size_t row = 0; row < draft->row_count; row++) {
        for (size_t c = 0; g->partitions[row] && c < part->n_solvers; c++)
            costs[training_set.graphs * part->n_solvers + c] =
                draft->rows[row]->observations[part->solvers[c]].state == OBSERVATION_MISSING
                    ? NAN
                    : (float)draft_par2(draft, row, c);
        partitions[training_set.graphs] = g->partitions[row];
        training_set.graphs += g->partitions[row] != NULL;
    }
    if (training_set.graphs < LEAST_GRAPHS || part->n_solvers < 2) {
        work_advance(g->hyperparameters->fraction);
        return;
    }
    part->gnn = gnn_new(g->hyperparameters, part->n_solvers);
    part->gnn->most_nodes = (uint32_t)grid_size(g->hyperparameters, SETTING_CAP);
    gnn_train(part->gnn, &training_set, g->hyperparameters);
}

static void lengthen_row(size_t row, void *data)
{
    const struct graphs *g = data;
    const struct draft *draft = g->draft;
    size_t own = draft->dataset->feature_count;
    g->rows[row] = *draft->rows[row];
    g->rows[row].features = g_new0(float, draft->selector->n_features);
    memcpy(g->rows[row].features, draft->rows[row]->features, own * sizeof(float));
    if (!g->partitions[row] || !draft->part->gnn)
        return;
    struct gnn_pass pass;
    gnn_forward(&pass, draft->part->gnn, g->partitions[row], best_kernels(), false);
    memcpy(g->rows[row].features + own, pass.values[0], pass.layout.pooled * sizeof(float));
    gnn_pass_done(&pass);
}

static void add_pooled_likeness(struct graphs *g)
{
    struct draft draft = *g->draft;
    struct dataset dataset = *draft.dataset;
    g_autofree struct instance *copies = g->rows = g_new0(struct instance, draft.row_count);
    g_autofree const struct instance **rows = g_new0(const struct instance *, draft.row_count);
    work_each(draft.row_count, lengthen_row, g);
    for (size_t row = 0; row < draft.row_count; row++)
        rows[row] = &copies[row];
    dataset.feature_count = draft.selector->n_features;
    draft.dataset = &dataset;
    draft.rows = rows;
    draft_add_likeness(&draft, 0);
    for (size_t row = 0; row < draft.row_count; row++)
        g_free(copies[row].features);
}

void draft_add_sibyl(const struct draft *draft, double fraction)
{
    struct hyperparameters hyperparameters =
        method_hyperparameters(draft->method, 0, draft->seed, fraction);
    g_autofree struct wl_partition **partitions = g_new0(struct wl_partition *, draft->row_count);
    struct graphs g = {draft, &hyperparameters, .partitions = partitions};
    work_each(draft->row_count, fold_row, &g);
    train_network(&g);
    if (draft->method->rule == STORED__RULE__POOLED)
        add_pooled_likeness(&g);
    else
        draft_add_likeness(draft, 0);
    for (size_t row = 0; row < draft->row_count; row++)
        wl_partition_free(partitions[row]);
}

void selector_add_pooled_features(Stored__Selector *selector, const struct method *method)
{
    struct hyperparameters hyperparameters = method_hyperparameters(method, 0, 0, 0);
    Stored__Gnn *gnn = gnn_new(&hyperparameters, 1);
    size_t count = gnn_layout_of(gnn).pooled;
    selector->features = g_renew(char *, selector->features, selector->n_features + count);
    for (size_t i = 0; i < count; i++)
        selector->features[selector->n_features++] = g_strdup_printf("graph_%zu", i);
    stored__gnn__free_unpacked(gnn, NULL);
}
