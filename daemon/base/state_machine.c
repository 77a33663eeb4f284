#include "base/state_machine.h"

#include "base/log.h"

#include <glib.h>

void state_move(const struct state_machine *machine, unsigned from, unsigned to, uint64_t request,
                const char *subject)
{
    if (from == to)
        return;
    const struct state_info *states = machine->states;
    if (!(states[from].next & TO(to)))
        g_error("%s: no move from %s to %s", machine->name, states[from].name, states[to].name);
    log_debug(request, "%s%s%s: %s -> %s", machine->name, subject ? " " : "",
              subject ? subject : "", states[from].name, states[to].name);
}
