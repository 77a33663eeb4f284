/* The goals that are being solved, so that an equal one can wait for the result instead of solving
 * it again. Loop thread only. */
#pragma once

#include "base/key.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct flights {
    GHashTable *by_key;
};

/* Zeroed, it takes part in no flight. */
struct passenger {
    struct flight *flight;
    void (*on_landed)(void *owner); /* it must not board or leave from inside this call */
    void *owner;
};

void flights_init(struct flights *flights);
void flights_done(struct flights *flights);

/* Returns true if the passenger is the first with that key, and so has to solve the goal. */
bool flights_board(struct flights *flights, const uint8_t key[KEY_BYTES],
                   struct passenger *passenger);

/* When the first one leaves, the flight is over, and the others hear of it. */
void flights_leave(struct passenger *passenger);
