/* Reads what a client asks for: greets it, checks each request against its rights and the limits,
 * and hands the request to its handler. Loop thread only. */
#pragma once

#include "server/connection.h"

extern const struct connection_events dispatch_events;
