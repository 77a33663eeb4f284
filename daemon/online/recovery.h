/* Keeps the daemon serving when its database is damaged, as store/salvage.h describes, and tells
 * the operator. Loop thread only. */
#pragma once

#include "server/server.h"

/* Opens the database, or a new one if it is damaged where a start reads it. Close it even if this
 * fails. */
int recovery_open(struct server *server, struct database *db, struct error *error);

/* Call when the store has started. */
void recovery_start(struct server *server);

/* Looks through the whole database for damage, without waiting. */
void recovery_check(struct server *server);

/* Makes a problem of a database that has been set aside, for as long as it is there. */
void recovery_report(struct server *server);
