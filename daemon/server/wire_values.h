/* Converts selectors and decisions to protocol messages, for the daemon and the trainer. A message
 * borrows the texts of its source. Any thread. */
#pragma once

#include "frame.h"
#include "store/rollout.h"

/* "m7" for 7 and "" for 0; the caller frees it. Parsing gives 0 for what is not an id. */
char *wire_selector_id(int64_t id);
int64_t wire_parse_selector_id(const char *text);

/* These two leave out ids and times. */
Vsel__Model wire_selector(const struct selector_entry *entry);
Vsel__Decision wire_decision(const struct decision *decision);

struct selector_entry wire_parse_selector(const Vsel__Model *selector);
struct decision wire_parse_decision(const Vsel__Decision *message);
