/* A loop, two cores and an executor that starts no process, for testing races and sessions. Each
 * fake solver answers `(check-sat)`, `(get-value ...)` and `(echo ...)` as a test tells it to. */
#pragma once

#include "solve/pipeline.h"

struct fake_solver {
    const char *program; /* the first word of the commands that it stands for */
    const char *verdict; /* NULL: it never answers a check */
    const char *values;  /* its reply to get-value */
    unsigned delay_ms;   /* before each reply */

    unsigned starts, checks;
    GString *heard;
};

enum { FAKE_SOLVERS = 2 };

struct fake_machine {
    struct executor executor; /* first member, so a cast gives the machine */
    uv_loop_t loop;
    struct core_scheduler scheduler;
    struct workers workers;
    struct core_request_group group;
    struct fake_solver solvers[FAKE_SOLVERS]; /* z3 and cvc5 */
    double cpu_s;                             /* that every process says it has used */
    bool is_full;                             /* no process can be started */
    GQueue processes;                         /* that have not been closed */
};

enum { Z3, CVC5 };

void fake_machine_init(struct fake_machine *machine);

/* Checks that every process has been closed. */
void fake_machine_done(struct fake_machine *machine);

/* For the shipped profiles, with no variants. Free it with solve_setup_done. */
struct solve_setup fake_machine_setup(struct fake_machine *machine);

/* Takes the oldest process away from its tenant. */
void fake_machine_take_process(struct fake_machine *machine, enum loss loss);

#define fake_machine_run_until(machine, condition)                                                 \
    do {                                                                                           \
        while (!(condition))                                                                       \
            ck_assert_msg(uv_run(&(machine)->loop, UV_RUN_ONCE) || (condition),                    \
                          "nothing is left to wait for");                                          \
    } while (0)
