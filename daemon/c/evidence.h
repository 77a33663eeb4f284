/* What vsel knows of a violation, whoever has found it. It travels and is cached as text, with tabs
 * between the fields of a line. A place is FILE:LINE with the file's alias, and ends its line.
 *
 *     PLACE                                  of the violation; this line is first, and may be empty
 *     fault TEXT                             what is wrong, unless an assertion fails
 *     input ROLE NAME TYPE VALUE BYTES PLACE the role is call, block, parameter or variable
 *     more                                   further inputs are left out
 *     repeat                                 the run is endless if the inputs from here on repeat
 *     step PLACE                             the end of the path
 *
 * Any thread. */
#pragma once

#include "c/site.h"

#include <glib.h>

/* Its groups are the file and the line of each place. */
#define C_EVIDENCE_PLACES "(?m)(?|\\A([^\\t\\n]*)|^(?:input|step)\\t(?:.*\\t)?([^\\t\\n]*)):(\\d+)$"

/* Each may be NULL. */
GString *c_evidence_new(const char *place, const char *fault);

/* `bytes` are the site's, as they lie in memory, in hexadecimal. Others are passed over. */
void c_evidence_add_input(GString *evidence, const struct c_site *site, const char *bytes);

/* A step at the same place as the last one is passed over. */
void c_evidence_add_step(GString *evidence, const char *place);
