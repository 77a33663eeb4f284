/* Trains Sibyl's network: Adam, with a rate that drops when the validation loss stalls. */
#pragma once

#include "selector/gnn.h"
#include "train/learners/training_set.h"

enum { GNN_LOSS_RANK, GNN_LOSS_COST };

struct gnn_training_set {
    size_t graphs, solvers;
    struct wl_partition *const
        *partitions;        /* in random order, since the last are kept for validation */
    const float *costs;     /* for each graph and solver; NaN where it did not run */
    const char *checkpoint; /* a file to save each epoch in and to go on from, or NULL */
};

/* With random parameters. */
Stored__Gnn *gnn_new(const struct hyperparameters *hyperparameters, size_t solvers);

/* Returns how many epochs it ran. Resuming gives what an unbroken run would. */
size_t gnn_train(Stored__Gnn *gnn, const struct gnn_training_set *training_set,
                 const struct hyperparameters *hyperparameters);
