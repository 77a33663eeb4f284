/* What `solve` and `collect` do for every kind of input. solve_smt.c and solve_c.c add how the
 * input is run, and how the client is told. */
#pragma once

#include "server/request.h"

/* The first member of the handler's state. */
struct solving {
    struct journal journal;
    GPtrArray *collected; /* of struct record: a collection's, stored before its client is told */
};

/* Checks what is asked and chooses the portfolio, then goes on with `then`. It may also finish the
 * request instead. */
void solving_start(struct request *request, void (*then)(struct request *));

/* The setup that the request asks for, with no time limit yet unless it is a collection. Call this
 * once, before any report. */
struct solve_setup solving_begin(struct request *request);

/* Logs and counts a goal's result, and passes it on to be audited or raised as a conflict. */
void solving_record(struct request *request, const struct report *report);

/* Ends the current record. Unless it is `complete`, it stays out of a collection's data set. */
void solving_end_record(struct request *request, bool complete);

/* Succeeds, once a collection has been stored. `remark` is for the user, and may be empty. */
void solving_finish(struct request *request, const char *remark);

void solving_release(struct request *request);
