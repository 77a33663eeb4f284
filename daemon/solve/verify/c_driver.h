/* Drives a C verifier, which is run once on files and read when it has ended. */
#pragma once

#include "race/driver.h"

/* The `input` of a round is a struct c_goal. */
extern const struct driver c_driver;
