/* Converts the daemon's values to protocol messages. Any thread. */
#pragma once

#include "server/request.h"
#include "server/wire_values.h"

/* An array of Run messages, in one block for g_free. Their texts stay those of the runs. */
Vsel__Run **wire_runs(const GArray *runs);

/* Sends bytes in as many replies of that kind as it takes. */
void wire_reply_bytes(struct request *request, Vsel__Reply__BodyCase kind, const char *bytes,
                      size_t length);

/* `more` has the fields that a struct check_result lacks. */
void wire_reply_check(struct request *request, const struct check_result *check, Vsel__Check more);

/* A Unix time in ISO 8601, in UTC; the caller frees it. */
char *wire_time(int64_t time);
