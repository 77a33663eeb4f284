/* How vselctl and vsel-smt end. Over several inputs, the highest counts. */
#pragma once

enum exit_status {
    EXIT_UNKNOWN = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_DAEMON = 3,
    EXIT_CONFLICT = 4,
};
