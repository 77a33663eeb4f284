/* Validates a request's parameters, and applies the site's limits to them. */
#pragma once

#include "server/request.h"
#include "solve/portfolio.h"

/* These refuse the request and return false if the client's value is invalid. */
bool input_check_timeout(struct request *request, double timeout_s);
bool input_check_dataset(struct request *request, const char *name);

/* Sets the request's portfolio. If the pattern matches nothing, refuses the request and returns
 * false. */
bool input_choose_portfolio(struct request *request, struct portfolio_wish wish);

/* The caller's parameters, capped by the site's settings. 0 means the default. */
struct race_setup input_race_setup(struct request *request, unsigned cores, unsigned memory_mib);

/* The caller's limit, capped by the site's, or 0 for none. */
double input_limit_s(const struct request *request, double timeout_s);

/* The solver that a program's name stands for, with or without a suffix, installed or not; or NULL.
 */
const struct solver *input_emulated_solver(const struct config *config, const char *name);
