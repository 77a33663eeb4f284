/* Nothing outside a function can set its variables, or tell its calls of malloc from others. So a
 * saved test holds a copy of the harness's file, in which those get the counterexample's values. */
#pragma once

#include "base/error.h"
#include "vsel.pb-c.h"

#include <glib.h>
#include <stdbool.h>

bool harness_copy_is_needed_for(const Vsel__Input *input);

int harness_copy_append(GString *out, const char *file, const Vsel__Check *check,
                        struct error *error);
