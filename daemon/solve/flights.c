#include "solve/flights.h"

struct flight {
    struct flights *flights;
    GBytes *key;
    GQueue passengers;
};

void flights_init(struct flights *flights)
{
    flights->by_key = g_hash_table_new(g_bytes_hash, g_bytes_equal);
}

void flights_done(struct flights *flights)
{
    g_hash_table_unref(flights->by_key);
}

bool flights_board(struct flights *flights, const uint8_t key[KEY_BYTES],
                   struct passenger *passenger)
{
    g_autoptr(GBytes) wanted = g_bytes_new(key, KEY_BYTES);
    struct flight *flight = g_hash_table_lookup(flights->by_key, wanted);
    if (!flight) {
        flight = g_new(struct flight, 1);
        *flight = (struct flight){flights, .key = g_bytes_ref(wanted)};
        g_hash_table_insert(flights->by_key, flight->key, flight);
    }
    passenger->flight = flight;
    g_queue_push_tail(&flight->passengers, passenger);
    return flight->passengers.length == 1;
}

void flights_leave(struct passenger *passenger)
{
    struct flight *flight = g_steal_pointer(&passenger->flight);
    if (!flight)
        return;
    bool was_first = g_queue_peek_head(&flight->passengers) == passenger;
    g_queue_remove(&flight->passengers, passenger);
    if (!was_first)
        return;
    for (struct passenger *other; (other = g_queue_pop_head(&flight->passengers));) {
        other->flight = NULL;
        other->on_landed(other->owner);
    }
    g_hash_table_remove(flight->flights->by_key, flight->key);
    g_bytes_unref(flight->key);
    g_free(flight);
}
