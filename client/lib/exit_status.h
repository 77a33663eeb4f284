/* The exit statuses of vselctl and vsel-smt. With several inputs, the highest status counts, except
 * that 2, 3 and 4 take precedence over EXIT_VIOLATED. */
#pragma once

enum exit_status {
    EXIT_UNKNOWN = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_DAEMON = 3,
    EXIT_CONFLICT = 4,
    EXIT_VIOLATED = 10, /* verify found a property to be false */
};
