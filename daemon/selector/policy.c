#include "selector/policy.h"

enum { LEAST_INSTANCES = 5 }; /* with fewer, the built-in schedule is the better guide */

/* The shipped selector's share in a plan: for a query that the site has seen nothing like, and
 * beside one site's row. */
#define NOVEL_SHARE 0.7F
#define SHIPPED_INSTANCES 3.0F
#define MOST_SHARE 0.9F

/* The shipped selector has seen few queries, and few runs of most configurations on each. So the
 * built-in schedule gets this much say, beside 1 for its rows. It has its full say about a
 * configuration that the selector has never seen. */
#define BUILT_IN_FAVOUR 0.1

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

static bool has_seen(const struct selector *selector, const char *name)
{
    for (size_t i = 0; i < selector->stored->n_solvers; i++)
        if (selector->names[i] == name)
            return true;
    return false;
}

static float *favour_built_in(const struct selector_input *input, const int *columns, float share)
{
    float *favour = g_new0(float, input->count);
    double sum = 0;
    for (size_t i = 0; i < input->count; i++)
        sum += input->entries[i].share;
    for (size_t i = 0; sum > 0 && i < input->count; i++) {
        const struct selector_candidate *entry = &input->entries[i];
        bool is_new = columns[i] == SELECTOR_UNKNOWN && entry->share > 0 &&
                      !has_seen(input->shipped, entry->id.name);
        favour[i] = columns[i] == SELECTOR_PRUNED
                        ? 0
                        : share * (float)((is_new ? 1 : BUILT_IN_FAVOUR) * entry->share / sum);
    }
    return favour;
}

/* `selector` and its request are NULL if the shipped one plans alone. */
static struct plan *plan_with_shipped(const struct selector *selector,
                                      const struct plan_request *request,
                                      const struct selector_input *input, size_t lanes,
                                      double limit_s)
{
    g_autofree int *columns = policy_columns(input->shipped, input);
    for (size_t i = 0; selector && i < input->count; i++)
        if (selector_distrusts(selector, request->part, input->entries[i].id))
            columns[i] = SELECTOR_PRUNED;
    struct plan_request shipped = policy_request(input->shipped, input, columns, lanes, limit_s);
    struct precedents both[2] = {selector_precedents(input->shipped, &shipped)};
    both[0].is_sparse = true;
    if (selector) {
        both[1] = selector_precedents(selector, request);
        float novelty = selector->stored->rule == STORED__RULE__EVEN ? 0 : both[1].novelty;
        both[0].share =
            MIN(NOVEL_SHARE * novelty + SHIPPED_INSTANCES / (float)request->part->instances,
                MOST_SHARE);
        both[1].share = 1 - both[0].share;
    }
    g_autofree float *favour = favour_built_in(input, columns, both[0].share);
    struct plan *plan = similar_schedule(both, selector ? 2 : 1, favour);
    g_free(both[0].row_weights);
    g_free(both[1].row_weights);
    return plan;
}

struct plan *policy_plan(const struct selector *selector, const struct selector_input *input,
                         size_t lanes, double limit_s)
{
    bool has_shipped = policy_applies(input->shipped, input);
    if (has_shipped && (selector == input->shipped || !policy_applies(selector, input)))
        return plan_with_shipped(NULL, NULL, input, lanes, limit_s);
    if (!policy_applies(selector, input)) {
        g_autofree double *shares = g_new(double, input->count);
        for (size_t i = 0; i < input->count; i++)
            shares[i] = input->entries[i].futile ? 0 : input->entries[i].share;
        return plan_from_shares(shares, input->count, lanes, input->least_turn_s, limit_s);
    }
    g_autofree int *columns = policy_columns(selector, input);
    struct plan_request request = policy_request(selector, input, columns, lanes, limit_s);
    g_autofree float *view = selector_view(request.part, input->graph);
    request.view = view;
    return has_shipped && selector_can_blend(selector, &request)
               ? plan_with_shipped(selector, &request, input, lanes, limit_s)
               : selector_plan(selector, &request);
}
