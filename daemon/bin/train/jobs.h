/* The jobs of vsel-train, one for each kind of request. */
#pragma once

#include "frame.h"
#include "store/examples.h"
#include "train/evaluate.h"

#include <errno.h>

struct train_job {
    const Vsel__Request *request;
    const char *state_dir;
    unsigned cores; /* the daemon's */
    struct database *db;

    /* Set by `prepare`: */
    struct selection selection;
    double limit_s;         /* lowers the recorded limits, unless it is 0 */
    GArray *methods;        /* of struct method */
    Stored__Selector *base; /* to extend, or NULL */

    unsigned kinds; /* of input, in the selection */
    GString *page;  /* of a report */
};

struct train_command {
    /* Checks the request before anything is loaded. */
    int (*prepare)(struct train_job *train_job, struct error *error);
    /* Called once for each kind of input. */
    int (*run)(struct train_job *train_job, struct dataset *dataset, struct error *error);
    void (*finish)(struct train_job *train_job); /* optional */
};

extern const struct train_command training_job, evaluation_job, report_job, export_job;

/* These load what they need themselves. */
int backup_job(const struct train_job *train_job, struct error *error);
int review_job(const struct train_job *train_job, struct error *error);

/* The fraction of the progress bar that each kind of input fills. */
static inline double train_job_fraction(const struct train_job *train_job)
{
    return 1.0 / MAX(train_job->kinds, 1);
}
