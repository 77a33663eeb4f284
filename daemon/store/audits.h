/* Audits as the log keeps them. */
#pragma once

#include "online/audit_budget.h"
#include "store/record.h"

struct audit {
    uint8_t uid[RECORD_UID_BYTES]; /* of its request */
    struct audit_order order;
    size_t lanes;
    const struct selector_input *selector_input;
    int64_t trial;
    const GArray *runs; /* its own */
    bool conflict;
};

/* Nothing is written if the request has been dropped meanwhile. */
void audits_write(struct database *db, const struct audit *audit);

/* The request after which there are at most so many uniform ones, and no solver is new. */
int64_t audits_uniform_since(struct database *db, uint32_t count);

/* How many there have been since a solver was last new. */
uint64_t audits_since_change(struct database *db);
