/* Sends vsel-train's replies to the daemon. vsel-train exits if a reply cannot be written. */
#pragma once

#include "base/error.h"
#include "frame.h"
#include "train/evaluate.h"

void reply_send(const Vsel__Reply *reply);
void reply_progress(double done);
void reply_file(const char *name, const GString *text);
void reply_done(int result, const struct error *error);
void reply_scores(const struct comparison *comparison);
