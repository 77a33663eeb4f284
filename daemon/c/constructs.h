/* What the rules in a verifier's profile can ask about a part of a task. Any thread. */
#pragma once

#include "c/task.h"

/* What could not be looked for is taken to be there, as far as the program's words allow. */
bool c_goal_has(const struct c_goal *goal, const char *construct);
