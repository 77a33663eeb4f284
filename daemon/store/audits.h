/* Stores and counts audits in the run log. */
#pragma once

#include "store/record.h"

struct audit {
    uint8_t uid[RECORD_UID_BYTES]; /* of its request */
    const char *aim;               /* trial, aimed or uniform */
    double probability,
        uniform_probability;   /* that the request had of any audit, and of a uniform one */
    double launch_probability; /* of one with this aim or a wider one */
    size_t lanes;
    GArray *eligible; /* of struct configuration_id: those whose verdict could have counted */
    int64_t trial;
    GArray *runs; /* its own */
    bool conflict;
    GBytes *graph; /* of its input; borrowed, or NULL */
    double graph_s;
};

/* Nothing is written if the request has been dropped meanwhile. */
void audits_write(struct database *db, const struct audit *audit);

/* The latest stretch of the log with at most that many uniform audits and no new solver. Returns
 * the request after which it starts. */
int64_t audits_uniform_since(struct database *db, uint32_t count);

/* The number of audits since a new solver last appeared. */
uint64_t audits_since_change(struct database *db);
