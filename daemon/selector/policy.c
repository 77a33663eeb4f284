#include "selector/policy.h"

enum { LEAST_INSTANCES = 5 }; /* with fewer, the profiles know more than the model */

bool policy_applies(const struct selector *selector, const struct selector_input *selector_input)
{
    const Stored__Part *part = selector ? selector_part(selector, selector_input->logic) : NULL;
    if (!part || part->instances < LEAST_INSTANCES)
        return false;
    size_t known = 0;
    for (size_t i = 0; i < selector_input->count; i++) {
        const struct selector_candidate *entry = &selector_input->entries[i];
        known += selector_column(selector, part, entry->name, entry->version) != SELECTOR_UNKNOWN;
    }
    return known >= 2;
}

int *policy_columns(const struct selector *selector, const struct selector_input *selector_input)
{
    const Stored__Part *part = selector_part(selector, selector_input->logic);
    int *columns = g_new(int, selector_input->count);
    for (size_t i = 0; i < selector_input->count; i++) {
        const struct selector_candidate *entry = &selector_input->entries[i];
        bool out = entry->futile || selector_distrusts(selector, part, entry->name, entry->version);
        columns[i] =
            out ? SELECTOR_PRUNED : selector_column(selector, part, entry->name, entry->version);
    }
    return columns;
}

struct plan *policy_plan(const struct selector *selector,
                         const struct selector_input *selector_input, size_t lanes, double limit_s)
{
    if (!policy_applies(selector, selector_input)) {
        g_autofree double *shares = g_new(double, selector_input->count);
        for (size_t i = 0; i < selector_input->count; i++)
            shares[i] = selector_input->entries[i].futile ? 0 : selector_input->entries[i].share;
        return plan_from_shares(shares, selector_input->count, lanes, limit_s);
    }
    g_autofree int *columns = policy_columns(selector, selector_input);
    return selector_plan(
        selector, &(struct plan_request){selector_part(selector, selector_input->logic),
                                         selector_input->features, columns, selector_input->count,
                                         lanes, .limit_s = limit_s, .view = selector_input->view});
}
