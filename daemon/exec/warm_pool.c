#include "exec/warm_pool.h"

/* With two, queries in quick succession find one that has had time to start. */
enum { PLACES_PER_COMMAND = 2, BUSY_RETRY_MS = 20 };

struct place {
    struct warm_pool *warm_pool;
    const struct user_usage *asker;
    char **command;
    struct process_limits limits;
    struct process *process; /* NULL until there is a core to start it on */
};

static void give_up(struct place *place)
{
    g_queue_remove(&place->warm_pool->places, place);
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
    struct warm_pool *warm_pool = timer->data;
    bool idle = core_scheduler_has_idle_core(warm_pool->scheduler), any_empty = false;
    struct place *place = NULL;
    for (GList *link = warm_pool->places.tail; link && !place; link = link->prev) {
        struct place *other = link->data;
        any_empty |= !other->process;
        place = !other->process && (idle || !other->asker->granted) ? other : NULL;
    }
    if (any_empty)
        uv_timer_start(timer, fill_place, place ? 1 : BUSY_RETRY_MS, 0);
    if (!place)
        return;
    if (!process_pool_has_room(warm_pool->processes) ||
        process_start(&warm_pool->processes->executor, place->command, place->limits, &events,
                      place, &place->process, &(struct error){0}) < 0)
        give_up(place);
    else
        process_rest(place->process);
}

void warm_pool_init(struct warm_pool *warm_pool, struct core_scheduler *scheduler,
                    struct process_pool *processes)
{
    *warm_pool = (struct warm_pool){.scheduler = scheduler, .processes = processes};
    uv_timer_init(scheduler->timer.loop, &warm_pool->timer);
    warm_pool->timer.data = warm_pool;
}

void warm_pool_restart(struct warm_pool *warm_pool, unsigned capacity)
{
    warm_pool->capacity = capacity;
    while (warm_pool->places.head)
        give_up(warm_pool->places.head->data);
}

void warm_pool_close(struct warm_pool *warm_pool)
{
    warm_pool_restart(warm_pool, 0);
    uv_close((uv_handle_t *)&warm_pool->timer, NULL);
}

/* The oldest of the user who has most. */
static struct place *least_deserved(const struct warm_pool *warm_pool)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    struct place *found = NULL;
    unsigned most = 0;
    for (GList *link = warm_pool->places.tail; link; link = link->prev) {
        struct place *place = link->data;
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, place->asker)) + 1;
        g_hash_table_insert(counts, (void *)place->asker, GUINT_TO_POINTER(count));
        found = count >= most ? place : found;
        most = MAX(most, count);
    }
    return found;
}

struct process *warm_pool_take(struct warm_pool *warm_pool, char *const *command,
                               struct process_limits limits, const struct user_usage *asker)
{
    struct place *ready = NULL;
    unsigned places = 0;
    bool may_borrow = core_scheduler_has_idle_core(warm_pool->scheduler);
    for (GList *link = warm_pool->places.head; link; link = link->next) {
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
        *place = (struct place){warm_pool, asker, g_strdupv((char **)command), limits, NULL};
        g_queue_push_tail(&warm_pool->places, place);
    }
    while (warm_pool->places.length > warm_pool->capacity)
        give_up(least_deserved(warm_pool));
    uv_timer_start(&warm_pool->timer, fill_place, 1, 0);
    return process;
}
