/* All that the daemon reads at its start and again at a reload. */
#pragma once

#include "exec/sandbox.h"
#include "fleet/target.h"
#include "server/access.h"
#include "server/options.h"

struct setup {
    struct config *config; /* probed */
    struct access access;
    struct target *target; /* the fleet's broker, or NULL */
    char *footprint;       /* of the solvers' programs */
};

/* Blocks. It fails if the daemon would serve several users and could not keep them apart. */
int setup_read(const struct server_options *options, const struct protections *protections,
               struct setup *setup, struct error *error);
void setup_done(struct setup *setup);
