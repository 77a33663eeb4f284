/* Keeps the daemon from running itself through a link named after a solver. Every process that the
 * daemon starts has the variable set, and vsel-smt then only prints the refusal. */
#pragma once

#define NESTING_VARIABLE "VSEL_INSIDE_DAEMON"
#define NESTING_REFUSAL "vsel-smt cannot be a solver of vseld"
