/* Turns a request's reports into records for the run log. A planned check starts a record, with its
 * features. The easy checks after it join that record, so that a long session stays cheap to log.
 */
#pragma once

#include "online/context.h"
#include "solve/report.h"
#include "store/record.h"

/* The daemon's run log, for writing. Set `context`, and the rest to zero. */
struct run_log {
    const struct online_context *context;
    uint64_t records; /* written since the daemon started */
};

struct journal {
    struct run_log *log;
    enum purpose purpose;
    uint32_t owner;
    const char *name, *family, *label;
    unsigned cores;
    int64_t selector_id;
    const uint8_t *fingerprint;

    struct record *record; /* not handed to the log yet; or NULL */
    double flushed_s;
};

/* A collection's checks all stay in one record, for its owner to store. Returns the record if the
 * report has begun one, or else NULL. */
const struct record *journal_add(struct journal *journal, const struct report *report);

/* Hands the record to the log, without waiting. */
void journal_flush(struct journal *journal);

/* The same, unless that has just been done. */
void journal_flush_now_and_then(struct journal *journal);

/* Fills in what a record says about its input. Any thread. */
void journal_describe(struct record *record, const struct report *report);

/* Takes over the record, and does not wait. */
void run_log_write(struct run_log *log, struct record *record);

/* As record_adopt_flags for the config in force, without waiting. */
void run_log_adopt_flags(const struct run_log *log);

/* Brings the log back within the setting max_log_mib, without waiting. */
void run_log_trim(const struct run_log *log);
