/* What a worker will run for others. An asker never sends a program or a path. It names a
 * configuration and its flags, and the worker runs its own installation of that solver, if its own
 * profile knows every flag. Loop thread only. */
#pragma once

#include "config/config.h"
#include "exec/launch.h"
#include "fleet/fleet.pb-c.h"

/* Two daemons have the same solver if they give it the same name here. To be freed. */
char *offer_name(const struct solver *solver);

/* Those names, for all that the daemon would run for others. To be freed with g_strfreev. */
char **offer_list(const struct config *config);

/* The launch's part of a Start, with what that points to. It borrows from the launch. */
struct wish {
    Peer__Start start;
    Peer__Files files;
};

void wish_init(struct wish *wish, const struct launch *launch);
void wish_done(struct wish *wish);

/* What to start, as launch_command and launch_stage give it. NULL if the Start is refused. */
char **offer_admit(const struct config *config, const Peer__Start *start, const char **stage,
                   struct error *error);
