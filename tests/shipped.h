/* For the unit tests and the fuzz targets. */
#pragma once

#include "c/task.h"
#include "trust/eligibility.h"

/* The profiles that come with vsel, as if Z3 4.8.12, cvc5 1.0.3, ESBMC 7.11 with Z3, CBMC 6.6 and
 * Frama-C 25 were installed. */
const struct config *shipped_config(void);

/* A task of one file under those profiles, with every feature 0 but those named in `features`. NULL
 * if the text is refused. `question` may leave its entry unset. */
struct c_task *shipped_task(const char *text, size_t length, struct c_question question,
                            const char *features, struct error *error);

/* The files that a verifier gets for a goal, written `piece` bytes at a time. */
GString *shipped_files(const struct c_goal *goal, const char *solver, size_t piece);

/* NULL if the configuration is not eligible for the goal. It lasts until the next call. */
const struct candidate *shipped_candidate(const struct c_goal *goal, const char *solver);

#define SHIPPED_MARK "MARK"
