/* Sends a session's reports to its client, in one of two modes. In talking mode, it sends the
 * replies as a solver would print them. In the other mode, it sends each check with its transcript,
 * and so holds a check back until its follow-ups are over. */
#pragma once

#include "server/request.h"
#include "solve/session.h"

struct reply_writer {
    struct request *request;
    bool talks;

    struct check_result held; /* it has no runs unless there is one */
    char *key;
    GString *transcript, *reproducer;
    size_t verdict_at;
    GString *lead_up; /* to the next check */
};

void reply_writer_init(struct reply_writer *writer, struct request *request, bool talks);
void reply_writer_done(struct reply_writer *writer);

/* These add to the request's replies, for the caller to flush. */
void reply_writer_text(struct reply_writer *writer, const char *text, size_t length, bool follows);
void reply_writer_check(struct reply_writer *writer, const struct report *report);
void reply_writer_end(struct reply_writer *writer);

/* The size of the longest text that is being held back for one check. */
size_t reply_writer_size(const struct reply_writer *writer);
