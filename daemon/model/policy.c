#include "model/policy.h"

enum { LEAST_INSTANCES = 5 }; /* with fewer, the profiles know more than the model */

bool policy_applies(const struct model *model, const struct occasion *occasion)
{
    const Stored__Part *part = model ? model_part(model, occasion->logic) : NULL;
    if (!part || part->instances < LEAST_INSTANCES)
        return false;
    size_t known = 0;
    for (size_t i = 0; i < occasion->count; i++) {
        const struct entry *entry = &occasion->entries[i];
        known += model_column(model, part, entry->name, entry->version) != MODEL_UNKNOWN;
    }
    return known >= 2;
}

int *policy_columns(const struct model *model, const struct occasion *occasion)
{
    const Stored__Part *part = model_part(model, occasion->logic);
    int *columns = g_new(int, occasion->count);
    for (size_t i = 0; i < occasion->count; i++) {
        const struct entry *entry = &occasion->entries[i];
        bool out = entry->futile || model_distrusts(model, part, entry->name, entry->version);
        columns[i] = out ? MODEL_PRUNED : model_column(model, part, entry->name, entry->version);
    }
    return columns;
}

struct plan *policy_plan(const struct model *model, const struct occasion *occasion, size_t lanes,
                         double limit_s)
{
    if (!policy_applies(model, occasion)) {
        g_autofree double *shares = g_new(double, occasion->count);
        for (size_t i = 0; i < occasion->count; i++)
            shares[i] = occasion->entries[i].futile ? 0 : occasion->entries[i].share;
        return plan_from_shares(shares, occasion->count, lanes, limit_s);
    }
    g_autofree int *columns = policy_columns(model, occasion);
    return model_plan(model,
                      &(struct plan_request){model_part(model, occasion->logic), occasion->features,
                                             columns, occasion->count, lanes, .limit_s = limit_s,
                                             .view = occasion->view});
}
