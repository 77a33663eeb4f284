#include "exec/tenant.h"

#include "base/clock.h"

static GQueue *queue_of(const struct tenant *tenant)
{
    return tenant->state == TENANT_WAITING ? &tenant->tenancy->waiting : &tenant->tenancy->working;
}

void tenant_leave(struct tenant *tenant)
{
    if (tenant->state != TENANT_ABSENT)
        g_queue_unlink(queue_of(tenant), &tenant->link);
    tenant->state = TENANT_ABSENT;
}

static void become(struct tenant *tenant, enum tenant_state state)
{
    tenant_leave(tenant);
    tenant->state = state;
    tenant->since_s = clock_now_s();
    tenant->link.data = tenant;
    g_queue_push_tail_link(queue_of(tenant), &tenant->link);
}

void tenant_enter(struct tenant *tenant)
{
    tenant->bytes = tenant->reserved_bytes = 0;
    tenant->turn_s = tenant->tenancy->first_turn_s;
    become(tenant, TENANT_WORKING);
}

void tenant_wait(struct tenant *tenant, uint64_t total_bytes)
{
    if (tenant->state != TENANT_WORKING)
        return;
    uint64_t likely_bytes = tenant->bytes + tenant->bytes / 2;
    tenant->reserved_bytes = MIN(MAX(tenant->reserved_bytes, likely_bytes), total_bytes);
    tenant->turn_s = MAX(tenant->turn_s, 2 * (clock_now_s() - tenant->since_s));
    become(tenant, TENANT_WAITING);
}

static bool has_turn(const struct tenant *tenant)
{
    return tenant->state == TENANT_WORKING && clock_now_s() < tenant->since_s + tenant->turn_s;
}

bool tenant_is_protected(const struct tenant *tenant)
{
    return has_turn(tenant) && tenant->bytes <= tenant->reserved_bytes;
}

/* Users alternate, so that one user's flood does not fill the head of the queue. */
static struct tenant *next_in_line(struct tenancy *tenancy)
{
    for (GList *link = tenancy->waiting.head; link; link = link->next)
        if (((struct tenant *)link->data)->user != tenancy->last_user)
            return link->data;
    return g_queue_peek_head(&tenancy->waiting);
}

/* Work that came after the waiter does not count, or a steady stream of it would starve the waiter.
 */
static uint64_t bytes_ahead_of(const struct tenant *waiter)
{
    uint64_t bytes = 0;
    for (GList *link = waiter->tenancy->working.head; link; link = link->next) {
        const struct tenant *other = link->data;
        if (has_turn(other) && (other->reserved_bytes || other->since_s < waiter->since_s))
            bytes += MAX(other->bytes, other->reserved_bytes);
    }
    return bytes;
}

void tenancy_admit(struct tenancy *tenancy, uint64_t total_bytes, uint64_t taken_bytes)
{
    for (struct tenant *next; (next = next_in_line(tenancy));) {
        if (taken_bytes + bytes_ahead_of(next) + MIN(next->reserved_bytes, total_bytes) >
            total_bytes)
            return;
        tenancy->last_user = next->user;
        become(next, TENANT_WORKING);
        next->events->resumed(next);
    }
}
