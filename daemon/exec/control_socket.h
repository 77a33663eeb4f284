/* What the daemon and a run's supervisor say to each other, over a packet socket. When the daemon's
 * end closes, for whatever reason, the supervisor kills the run's whole process tree.
 *
 *     vsel-supervise -mBYTES [OPTION]... -- PROGRAM [ARGUMENT]...
 *
 *     -mBYTES   the limit on the tree's memory,
 *     -tCOUNT   on its processes and threads,
 *     -sBYTES   and on its folder, as in exec/stage.h; without this it has none
 *     -gFOLDER  where to make its control group
 *     -f        filter its system calls
 *     -rPATH    it can read nothing but these and its folder
 *     -y        it has the kernel's lowest priority
 *     -i FILE   its input is files. If it ends by itself, FILE follows its output, unless that is
 * "".
 */
#pragma once

#include <stdint.h>

enum { CONTROL_FD = 3 };

enum excess { EXCESS_NONE, EXCESS_MEMORY, EXCESS_TASKS, EXCESS_SCRATCH };

/* One byte each, to the supervisor. */
enum control_order {
    CONTROL_SUSPEND = 's',
    CONTROL_RESUME = 'r',
};

/* From the supervisor: when the program starts, now and then while it runs, and at the end. */
struct control_report {
    int32_t pid; /* of the program */
    uint8_t ended;
    uint8_t excess; /* the limit that it has gone past */
    uint16_t wait_status;
    int32_t start_error;  /* an errno value, in a report that says nothing else; or 0 */
    double cpu_s;         /* of the whole tree */
    double program_cpu_s; /* the part of it that is the program's own */
    double asleep_s;      /* for which none of the tree has wanted a core, as far as was seen */
    uint64_t memory_bytes;
    uint64_t peak_bytes;
    uint64_t collected_bytes; /* of that file */
};
