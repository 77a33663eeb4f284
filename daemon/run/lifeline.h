/* What the daemon and a run's supervisor say to each other, over a packet socket. When the daemon's
 * end closes, for whatever reason, the supervisor kills the run's whole process tree.
 *
 *     vsel-supervise MEMORY_BYTES [--yield] [--stage FILE] PROGRAM [ARGUMENT]...
 *
 * With --stage the program runs as run/stage.h says. If it ends by itself, FILE follows its output.
 */
#pragma once

#include <stdint.h>

enum { LIFELINE_FD = 3 };

#define LIFELINE_YIELD "--yield"
#define LIFELINE_STAGE "--stage"

/* One byte each, to the supervisor. */
enum lifeline_order {
    LIFELINE_SUSPEND = 's',
    LIFELINE_RESUME = 'r',
};

/* From the supervisor: when the program starts, now and then while it runs, and at the end. */
struct lifeline_report {
    int32_t pid; /* of the program */
    uint8_t ended;
    uint8_t out_of_memory;
    uint16_t wait_status;
    double cpu_s;         /* of the whole tree */
    double program_cpu_s; /* the part of it that is the program's own */
    uint64_t memory_bytes;
    uint64_t peak_bytes;
    uint64_t collected_bytes; /* of that file */
};
