/* Models and decisions in the protocol's terms, for the daemon and the trainer. A converted value
 * borrows the texts of its source. Any thread. */
#pragma once

#include "frame.h"
#include "store/course.h"

/* "m7" for 7 and "" for 0; the caller frees it. Parsing gives 0 for what is not an id. */
char *wire_model_id(int64_t id);
int64_t wire_parse_model_id(const char *text);

/* These two leave out ids and times. */
Vsel__Model wire_model(const struct model_entry *entry);
Vsel__Decision wire_decision(const struct decision *decision);

struct model_entry wire_parse_model(const Vsel__Model *model);
struct decision wire_parse_decision(const Vsel__Decision *message);
