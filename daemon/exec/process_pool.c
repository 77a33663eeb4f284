/* The process pool: who loses a process when memory or descriptors run out. */
#include "base/clock.h"
#include "base/log.h"
#include "base/paths.h"
#include "exec/descriptors.h"
#include "exec/process_pool_internal.h"
#include "exec/user_usage.h"

enum { MEMORY_CHECK_MS = 100, CHECKS_TO_SLEEP = 5 };

#define LEAST_PATIENCE_S 1.0

/* The order in which processes are taken, from the last to the first. */
enum exposure {
    EXPOSURE_PROTECTED,
    EXPOSURE_ORDINARY,
    EXPOSURE_OVERFULL, /* its tenant alone takes more than the total */
    EXPOSURE_IDLE,     /* nobody waits for it now */
    EXPOSURE_YIELDING,
};

static uint64_t counted_bytes(const struct process *process)
{
    return process_is_ending(process) ? 0 : process->report.memory_bytes;
}

uint64_t process_pool_bytes(const struct process_pool *pool)
{
    uint64_t total = 0;
    for (GList *link = pool->processes.head; link; link = link->next)
        total += counted_bytes(link->data);
    return total;
}

static void count_for_tenants(struct process_pool *pool)
{
    for (GList *link = pool->executor.tenancy.working.head; link; link = link->next)
        ((struct tenant *)link->data)->bytes = 0;
    for (GList *link = pool->processes.head; link; link = link->next) {
        struct tenant *tenant = ((struct process *)link->data)->tenant;
        if (tenant)
            tenant->bytes = tenant->processes = 0;
    }
    for (GList *link = pool->processes.head; link; link = link->next) {
        const struct process *process = link->data;
        if (process->tenant) {
            process->tenant->bytes += counted_bytes(process);
            process->tenant->processes += !process_is_ending(process);
        }
    }
}

static bool is_at_work(const struct process *process)
{
    return process->state != PROCESS_SUSPENDED && !process->resting_checks;
}

static enum exposure exposure_of(const struct process *process)
{
    const struct tenant *tenant = process->tenant;
    if (process->limits.yields || process->limits.user == GUEST_USER)
        return EXPOSURE_YIELDING;
    if (!tenant)
        return process->resting_checks ? EXPOSURE_IDLE : EXPOSURE_ORDINARY;
    if (tenant->state == TENANT_WAITING ||
        (process->resting_checks && process->state == PROCESS_SUSPENDED))
        return EXPOSURE_IDLE;
    if (tenant->bytes > process->pool->executor.memory_bytes)
        return EXPOSURE_OVERFULL;
    return tenant_is_protected(tenant) ? EXPOSURE_PROTECTED : EXPOSURE_ORDINARY;
}

static size_t bytes_of_user(GHashTable *totals, const struct process *process)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(totals, GUINT_TO_POINTER(process->limits.user)));
}

static bool is_better_victim(const struct process *one, const struct process *other,
                             GHashTable *totals)
{
    if (exposure_of(one) != exposure_of(other))
        return exposure_of(one) > exposure_of(other);
    if (bytes_of_user(totals, one) != bytes_of_user(totals, other))
        return bytes_of_user(totals, one) > bytes_of_user(totals, other);
    if (is_at_work(one) != is_at_work(other))
        return is_at_work(other);
    if (one->losses != other->losses)
        return one->losses < other->losses;
    return one->report.memory_bytes > other->report.memory_bytes;
}

/* The first to go among those that `may_go`, or NULL. */
static struct process *find_victim(struct process_pool *pool,
                                   bool (*may_go)(const struct process *))
{
    count_for_tenants(pool);
    g_autoptr(GHashTable) totals = g_hash_table_new(NULL, NULL);
    for (GList *link = pool->processes.head; link; link = link->next) {
        const struct process *process = link->data;
        g_hash_table_insert(
            totals, GUINT_TO_POINTER(process->limits.user),
            GSIZE_TO_POINTER(bytes_of_user(totals, process) + counted_bytes(process)));
    }
    struct process *victim = NULL;
    for (GList *link = pool->processes.head; link; link = link->next)
        if (!process_is_ending(link->data) && may_go(link->data) &&
            (!victim || is_better_victim(link->data, victim, totals)))
            victim = link->data;
    return victim;
}

static void take(struct process *victim, enum loss loss)
{
    if (victim->tenant && !victim->limits.yields)
        victim->tenant->events->lost(victim->tenant, victim->owner, loss);
    else
        process_stop(victim,
                     is_at_work(victim) && !victim->limits.yields ? RUN_MEMOUT : RUN_CENSORED);
}

static bool holds_memory(const struct process *process)
{
    return process->report.memory_bytes > 0;
}

static void divide_memory(struct process_pool *pool)
{
    while (process_pool_bytes(pool) > pool->executor.memory_bytes) {
        struct process *victim = find_victim(pool, holds_memory);
        take(victim, exposure_of(victim) == EXPOSURE_OVERFULL ? LOSS_DISPLACED : LOSS_EVICTED);
    }
    if (!pool->executor.tenancy.waiting.length)
        return;
    count_for_tenants(pool);
    uint64_t taken_bytes = 0;
    for (GList *link = pool->processes.head; link; link = link->next) {
        const struct process *process = link->data;
        if (!process->tenant && is_at_work(process) && exposure_of(process) != EXPOSURE_YIELDING)
            taken_bytes += counted_bytes(process);
    }
    tenancy_admit(&pool->executor.tenancy, pool->executor.memory_bytes, taken_bytes);
}

static void check_memory(uv_timer_t *timer)
{
    struct process_pool *pool = timer->data;
    bool awake = false;
    for (GList *link = pool->processes.head; link; link = link->next) {
        struct process *process = link->data;
        process_read_reports(process);
        if (counted_bytes(process) > pool->executor.memory_bytes) /* no turn would help it */
            process_stop(process, RUN_MEMOUT);
        if (process->resting_checks && process->resting_checks++ >= CHECKS_TO_SLEEP)
            process_set_suspended(process, true);
        awake |= process->state != PROCESS_SUSPENDED;
    }
    divide_memory(pool);
    if (!awake && !pool->executor.tenancy.waiting.length)
        uv_timer_stop(timer);
}

void pool_watch_memory(struct process_pool *pool)
{
    if (!uv_is_active((uv_handle_t *)&pool->timer))
        uv_timer_start(&pool->timer, check_memory, MEMORY_CHECK_MS, MEMORY_CHECK_MS);
}

static bool fits(const struct process_pool *pool, unsigned processes)
{
    return descriptors_suffice(pool->clients->length, processes, DESCRIPTORS_SPARE);
}

bool process_pool_has_room(const struct process_pool *pool)
{
    return fits(pool, pool->processes.length + 1);
}

static bool is_unneeded(const struct process *process)
{
    return process->resting_checks || exposure_of(process) >= EXPOSURE_IDLE;
}

static bool is_spare(const struct process *process)
{
    return is_unneeded(process) || (process->tenant && process->tenant->processes > 1 &&
                                    process->state == PROCESS_SUSPENDED);
}

static void make_room(struct executor *executor, const struct tenant *tenant)
{
    struct process_pool *pool = (struct process_pool *)executor;
    unsigned staying = 0, own = 0;
    for (GList *link = pool->processes.head; link; link = link->next) {
        const struct process *process = link->data;
        staying += !process_is_ending(process);
        own += process->tenant == tenant;
    }
    if (staying < pool->processes.length && fits(pool, staying + 1))
        return; /* those that are ending may be enough */
    struct process *victim = find_victim(pool, own ? is_unneeded : is_spare);
    if (victim)
        take(victim, LOSS_DISPLACED);
}

/* Patience is short if there is no other process whose end could help. */
static bool is_worth_waiting(const struct executor *executor, double since_s)
{
    const struct process_pool *pool = (const struct process_pool *)executor;
    double patience_s = LEAST_PATIENCE_S;
    for (GList *link = pool->processes.head; link; link = link->next)
        if (((struct process *)link->data)->report.pid)
            patience_s = MAX(pool->executor.tenancy.first_turn_s, LEAST_PATIENCE_S);
    return clock_now_s() < since_s + patience_s;
}

void pool_note_refusal(struct process_pool *pool, int code)
{
    struct error *refusal = &pool->executor.refusal;
    if (code == EMFILE)
        error_describe(refusal, DESCRIPTORS_FULL, (uintmax_t)descriptors_limit());
    else if (code == EAGAIN)
        error_describe(refusal, "the daemon is at its limit of processes (`ulimit -u`, or TasksMax "
                                "in its unit)");
    else
        error_describe(refusal, "%s: %s", pool->supervisor, g_strerror(code));
    error_describe(refusal, "busy: cannot start a solver: %s", refusal->message);
    log_now_and_then(&pool->quiet_until_s, refusal->message);
}

void process_pool_init(struct process_pool *pool, uv_loop_t *loop, const GQueue *clients)
{
    static const struct executor_ops ops = {process_start,         make_room,     is_worth_waiting,
                                            process_set_tenant,    process_write, process_rest,
                                            process_set_suspended, process_usage, process_close,
                                            process_set_heard};
    *pool = (struct process_pool){
        .executor.ops = &ops, .supervisor = path_helper("vsel-supervise"), .clients = clients};
    uv_timer_init(loop, &pool->timer);
    pool->timer.data = pool;
}

void process_pool_close(struct process_pool *pool)
{
    uv_close((uv_handle_t *)&pool->timer, NULL);
    g_clear_pointer(&pool->supervisor, g_free);
}
