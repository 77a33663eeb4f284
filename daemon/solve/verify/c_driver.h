/* Drives a C verifier, which is run on files and read when it has ended. One attempt may take
 * several processes in turn: the verifier with ever larger bounds, and then a run of its
 * counterexample. */
#pragma once

#include "race/driver.h"

/* The `input` of a round is a struct c_goal. */
extern const struct driver c_driver;
