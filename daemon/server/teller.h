/* Tells a client what its session reports, in one of two ways. Talking, it sends the replies as a
 * solver would print them. Otherwise it sends each check with its transcript, and so holds a check
 * back until its follow-ups are over. */
#pragma once

#include "race/session.h"
#include "server/request.h"

struct teller {
    struct request *request;
    bool talks;

    struct check held; /* it has no runs unless there is one */
    char *key, *agreed;
    GString *transcript, *reproducer;
    size_t verdict_at;
    GString *lead_up; /* to the next check */
};

void teller_init(struct teller *teller, struct request *request, bool talks);
void teller_done(struct teller *teller);

/* These add to the request's replies, for the caller to flush. */
void teller_text(struct teller *teller, const char *text, size_t length, bool follows);
void teller_check(struct teller *teller, const struct report *report);
void teller_end(struct teller *teller);

/* The longest text that it is holding back for one check. */
size_t teller_size(const struct teller *teller);
