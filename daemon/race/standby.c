#include "race/standby.h"

/* With two, queries in quick succession find one that has had time to start. */
enum { PLACES_PER_COMMAND = 2, BUSY_RETRY_MS = 20 };

struct place {
    struct standby *standby;
    const struct share *asker;
    char **command;
    struct process_limits limits;
    struct process *process; /* NULL until there is a core to start it on */
};

static void give_up(struct place *place)
{
    g_queue_remove(&place->standby->places, place);
    g_clear_pointer(&place->process, process_close);
    g_strfreev(place->command);
    g_free(place);
}

/* A solver that speaks unasked, or ends, is of no use. */
static void on_output(void *place, const char *bytes, size_t length)
{
    (void)bytes, (void)length;
    give_up(place);
}

static void on_ended(void *place, const struct process_end *end)
{
    (void)end;
    give_up(place);
}

static void fill_place(uv_timer_t *timer)
{
    static const struct process_events events = {.output = on_output, .ended = on_ended};
    struct standby *standby = timer->data;
    bool idle = budget_has_idle_core(standby->budget), any_empty = false;
    struct place *place = NULL;
    for (GList *link = standby->places.tail; link && !place; link = link->prev) {
        struct place *other = link->data;
        any_empty |= !other->process;
        place = !other->process && (idle || !other->asker->granted) ? other : NULL;
    }
    if (any_empty)
        uv_timer_start(timer, fill_place, place ? 1 : BUSY_RETRY_MS, 0);
    if (!place)
        return;
    if (!process_pool_has_room(standby->processes) ||
        process_start(standby->processes, place->command, place->limits, &events, place,
                      &place->process, &(struct error){0}) < 0)
        give_up(place);
    else
        process_rest(place->process);
}

void standby_init(struct standby *standby, struct budget *budget, struct process_pool *processes)
{
    *standby = (struct standby){.budget = budget, .processes = processes};
    uv_timer_init(budget->timer.loop, &standby->timer);
    standby->timer.data = standby;
}

void standby_restart(struct standby *standby, unsigned capacity)
{
    standby->capacity = capacity;
    while (standby->places.head)
        give_up(standby->places.head->data);
}

void standby_close(struct standby *standby)
{
    standby_restart(standby, 0);
    uv_close((uv_handle_t *)&standby->timer, NULL);
}

/* The oldest of the user who has most. */
static struct place *least_deserved(const struct standby *standby)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    struct place *found = NULL;
    unsigned most = 0;
    for (GList *link = standby->places.tail; link; link = link->prev) {
        struct place *place = link->data;
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, place->asker)) + 1;
        g_hash_table_insert(counts, (void *)place->asker, GUINT_TO_POINTER(count));
        found = count >= most ? place : found;
        most = MAX(most, count);
    }
    return found;
}

struct process *standby_take(struct standby *standby, char *const *command,
                             struct process_limits limits, const struct share *asker)
{
    struct place *ready = NULL;
    unsigned places = 0;
    bool may_borrow = budget_has_idle_core(standby->budget);
    for (GList *link = standby->places.head; link; link = link->next) {
        struct place *place = link->data;
        if ((place->asker != asker && !may_borrow) ||
            place->limits.memory_bytes != limits.memory_bytes ||
            place->limits.output_bytes != limits.output_bytes ||
            !g_strv_equal((const char *const *)place->command, (const char *const *)command))
            continue;
        place->asker = asker;
        places++;
        ready = !ready && place->process && !process_is_ending(place->process) ? place : ready;
    }
    struct process *process = ready ? g_steal_pointer(&ready->process) : NULL;
    if (ready)
        give_up(ready);

    /* One place after the first use, and the rest once that has paid off. */
    for (places -= ready != NULL; places < (ready ? PLACES_PER_COMMAND : 1); places++) {
        struct place *place = g_new(struct place, 1);
        *place = (struct place){standby, asker, g_strdupv((char **)command), limits, NULL};
        g_queue_push_tail(&standby->places, place);
    }
    while (standby->places.length > standby->capacity)
        give_up(least_deserved(standby));
    uv_timer_start(&standby->timer, fill_place, 1, 0);
    return process;
}
