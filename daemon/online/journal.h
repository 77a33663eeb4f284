/* Turns a session's reports into records for the log. A planned check starts a record, with its
 * features; the easy checks after it join that one, so that a long session stays cheap to log. */
#pragma once

#include "server/request.h"
#include "solve/session.h"
#include "store/record.h"

struct journal {
    struct server *server;
    enum purpose purpose;
    uint32_t owner;
    const char *name, *family, *label;
    unsigned cores;
    int64_t selector_id;
    const uint8_t *fingerprint;

    struct record *record; /* not handed to the log yet; or NULL */
    double flushed_s;
};

/* For a request to solve or to collect. */
struct journal journal_for(const struct request *request, unsigned cores);

/* What there is to say about a part of a task, before its check. */
struct report journal_report_of(const struct c_goal *goal);

/* A collection's checks all stay in one record, for its owner to store. Returns the record
 * if the check has begun one, or else NULL. */
const struct record *journal_add(struct journal *journal, const struct report *report);

/* Hands the record to the log, without waiting. */
void journal_flush(struct journal *journal);

/* The same, unless that has just been done. */
void journal_flush_now_and_then(struct journal *journal);

/* Keeps the log within its size, without waiting. */
void journal_trim(struct server *server);

/* The same, for a request that has changed the log's size and now succeeds. */
void journal_finish(struct request *request);

/* Fills in what a record says about its input. Any thread. */
void journal_describe(struct record *record, const struct report *report);
