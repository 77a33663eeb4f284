/* How vselctl and vsel-smt end. Over several inputs, the highest counts, except that
 * EXIT_VIOLATED gives way to 2, 3 and 4. */
#pragma once

enum exit_status {
    EXIT_UNKNOWN = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_DAEMON = 3,
    EXIT_CONFLICT = 4,
    EXIT_VIOLATED = 10, /* verify found a property to be false */
};
