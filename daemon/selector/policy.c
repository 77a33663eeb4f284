#include "selector/policy.h"

enum { LEAST_INSTANCES = 5 }; /* with fewer, the built-in schedule is the better guide */

/* The shipped selector's share in a plan: for a query that the site has seen nothing like, and
 * beside one site's row. */
#define NOVEL_SHARE 0.7F
#define SHIPPED_INSTANCES 3.0F
#define MOST_SHARE 0.9F

bool policy_applies(const struct selector *selector, const struct selector_input *input)
{
    const Stored__Part *part = selector ? selector_part(selector, input->logic) : NULL;
    if (!part || part->instances < LEAST_INSTANCES)
        return false;
    size_t known = 0;
    for (size_t i = 0; i < input->count; i++) {
        const struct selector_candidate *entry = &input->entries[i];
        known += selector_column(selector, part, entry->id) != SELECTOR_UNKNOWN;
    }
    return known >= 2;
}

int *policy_columns(const struct selector *selector, const struct selector_input *input)
{
    const Stored__Part *part = selector_part(selector, input->logic);
    int *columns = g_new(int, input->count);
    for (size_t i = 0; i < input->count; i++) {
        const struct selector_candidate *entry = &input->entries[i];
        bool out = entry->futile || selector_distrusts(selector, part, entry->id);
        columns[i] = out ? SELECTOR_PRUNED : selector_column(selector, part, entry->id);
    }
    return columns;
}

struct plan_request policy_request(const struct selector *selector,
                                   const struct selector_input *input, const int *columns,
                                   size_t lanes, double limit_s)
{
    const Stored__Part *part = selector_part(selector, input->logic);
    return (struct plan_request){part ? part : selector_part(selector, ""),
                                 input->features,
                                 columns,
                                 input->count,
                                 lanes,
                                 .limit_s = limit_s};
}

static struct plan *blend(const struct selector *selector, const struct plan_request *request,
                          const struct selector_input *input)
{
    g_autofree int *columns = policy_columns(input->shipped, input);
    for (size_t i = 0; i < input->count; i++)
        if (selector_distrusts(selector, request->part, input->entries[i].id))
            columns[i] = SELECTOR_PRUNED;
    struct plan_request other =
        policy_request(input->shipped, input, columns, request->lanes, request->limit_s);
    struct precedents both[] = {selector_precedents(selector, request),
                                selector_precedents(input->shipped, &other)};
    g_autofree float *site_weights = both[0].row_weights, *shipped_weights = both[1].row_weights;
    float novelty = selector->stored->rule == STORED__RULE__EVEN ? 0 : both[0].novelty;
    both[1].share = MIN(NOVEL_SHARE * novelty + SHIPPED_INSTANCES / (float)request->part->instances,
                        MOST_SHARE);
    both[0].share = 1 - both[1].share;
    return similar_schedule(both, G_N_ELEMENTS(both), NULL);
}

struct plan *policy_plan(const struct selector *selector, const struct selector_input *input,
                         size_t lanes, double limit_s)
{
    const struct selector *shipped = policy_applies(input->shipped, input) ? input->shipped : NULL;
    selector = policy_applies(selector, input) ? selector : shipped;
    if (!selector) {
        g_autofree double *shares = g_new(double, input->count);
        for (size_t i = 0; i < input->count; i++)
            shares[i] = input->entries[i].futile ? 0 : input->entries[i].share;
        return plan_from_shares(shares, input->count, lanes, limit_s);
    }
    g_autofree int *columns = policy_columns(selector, input);
    struct plan_request request = policy_request(selector, input, columns, lanes, limit_s);
    g_autofree float *view = selector_view(request.part, input->graph);
    request.view = view;
    return shipped && selector != shipped && selector_can_blend(selector, &request)
               ? blend(selector, &request, input)
               : selector_plan(selector, &request);
}
