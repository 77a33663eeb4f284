#include "selector/policy.h"

enum { LEAST_INSTANCES = 5 }; /* with fewer, the built-in schedule is the better guide */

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
                                 limit_s,
                                 .view = input->view};
}

struct plan *policy_plan(const struct selector *selector, const struct selector_input *input,
                         size_t lanes, double limit_s)
{
    if (!policy_applies(selector, input)) {
        g_autofree double *shares = g_new(double, input->count);
        for (size_t i = 0; i < input->count; i++)
            shares[i] = input->entries[i].futile ? 0 : input->entries[i].share;
        return plan_from_shares(shares, input->count, lanes, limit_s);
    }
    g_autofree int *columns = policy_columns(selector, input);
    struct plan_request request = policy_request(selector, input, columns, lanes, limit_s);
    return selector_plan(selector, &request);
}
