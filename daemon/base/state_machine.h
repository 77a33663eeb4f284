/* Checked state machines for objects on the event loop. Every transition is asserted, and `vseld
 * --log-level debug` prints it. */
#pragma once

#include <stdint.h>

#define TO(state) (1U << (state))

struct state_info {
    const char *name;
    unsigned next; /* TO(state) for each state that may follow */
};

struct state_machine {
    const char *name;
    const struct state_info *states; /* by the values of its enum */
};

/* Call before changing a state. Staying in a state is always allowed, and is not logged. `request`
 * is the id that `vselctl status` shows, or 0 for the daemon's own work. `subject` tells this one
 * from others of its kind, and may be NULL. */
void state_move(const struct state_machine *machine, unsigned from, unsigned to, uint64_t request,
                const char *subject);
