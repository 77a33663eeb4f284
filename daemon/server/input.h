/* What the handlers that take an input share: reading it, racing it and logging it. */
#pragma once

#include "race/race.h"
#include "server/request.h"
#include "store/record.h"

/* Worker pool. Turns the request's script into its task. `only` is a solver, or NULL for all. */
void input_read(struct request *request, const struct solver *only);

/* Worker pool. Fills in what the record says about the input. */
void input_describe(const struct request *request, struct record *record);

/* These refuse the request and return false if what the client gave makes no sense. */
bool input_check_timeout(struct request *request, double timeout_s);
bool input_check_dataset(struct request *request, const char *name);

/* The caller's limit under the site's, or 0 for none. */
double input_limit_s(const struct request *request, double timeout_s);

/* The cores that the caller asks for, within the daemon's. */
unsigned input_cores(const struct request *request, unsigned cores);

/* A race of all the task's candidates, still without its callbacks. */
struct race_setup input_race_setup(struct request *request, double limit_s, unsigned memory_mib);

/* Appends the error that ends the script, if it has one and no check has ended it before. Returns
 * that check, or NULL. */
const struct check *input_add_fault(const struct request *request, struct record *record);

/* Ends the request, saying so if the script had nothing to check. */
void input_finish(struct request *request);

/* Hands the record to the log, without waiting. One with no check is dropped. */
void input_log(struct server *server, struct record *record);
