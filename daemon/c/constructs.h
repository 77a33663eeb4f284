/* The constructs, such as recursion, that the rules in a verifier's profile can test a C goal for.
 * Any thread. */
#pragma once

#include "c/task.h"

/* Whether the goal uses the construct. If the program could not be analysed, any construct that its
 * words allow is assumed to be present. */
bool c_goal_has(const struct c_goal *goal, const char *construct);
