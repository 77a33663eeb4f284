/* Keeps the latest slow requests in memory, and tunes for them on idle cores once it has saved up
 * enough of the audit budget. Loop thread only. */
#pragma once

#include "online/tune/tuning.h"

/* Set the first two members, and the rest to zero. */
struct auto_tuner {
    struct tuning_site site;
    struct auditor *auditor;

    GQueue samples[KIND_COUNT]; /* oldest first */
    uint64_t bytes;
    double credit_s;
    /* A tuning holds the audits up. The next waits until they have caught up, or until background
     * work has had this much CPU time in all. */
    double rests_until_s;
    unsigned failures;     /* tunings in a row that have found nothing */
    struct tuning *tuning; /* under way, or NULL */
};

/* For a live report that may be audited. */
void auto_tuner_consider(struct auto_tuner *tuner, const struct report *report, const char *name,
                         const char *label, uint32_t owner);

/* Ends the tuning under way, and forgets the requests. */
void auto_tuner_abandon(struct auto_tuner *tuner);
