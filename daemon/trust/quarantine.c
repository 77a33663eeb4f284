#include "trust/quarantine.h"

#include "trust/rules.h"

bool quarantine_applies(const GArray *quarantines, const struct solver *solver, const char *logic)
{
    for (size_t i = 0; quarantines && i < quarantines->len; i++) {
        const struct quarantine *quarantine = &g_array_index(quarantines, struct quarantine, i);
        if (quarantine->program == solver->base.name &&
            (quarantine->installed || quarantine->version == solver->version) &&
            (!*quarantine->logic || g_str_equal(quarantine->logic, logic)))
            return true;
    }
    return false;
}

bool quarantine_is_warranted(const GArray *runs, enum verdict expected)
{
    enum verdict all = expected;
    for (size_t i = 0; i < runs->len; i++) {
        enum run_status status = g_array_index(runs, struct run, i).status;
        all = verdict_join(all,
                           status == RUN_BAD_MODEL ? VERDICT_CONFLICT : run_status_verdict(status));
    }
    return all == VERDICT_CONFLICT;
}

/* Whether the verdict counted only because two runs that were not trusted alone both gave it. */
static bool counted_as_a_pair(const GArray *runs, const struct run *run)
{
    bool has_trusted = false, has_second = false;
    for (size_t i = 0; i < runs->len; i++) {
        const struct run *other = &g_array_index(runs, struct run, i);
        has_trusted |= other->status == run->status && other->trusted;
        has_second |= other->status == run->status && other->solver != run->solver;
    }
    return has_second && !has_trusted;
}

bool quarantine_suspects(enum kind kind, const GArray *runs, const struct run *run,
                         enum verdict expected)
{
    enum verdict verdict = run_status_verdict(run->status);
    if (run->status == RUN_BAD_MODEL)
        return true;
    return verdict != VERDICT_UNKNOWN && verdict != expected &&
           (run->trusted || (trust_rules[kind].pairs_count && counted_as_a_pair(runs, run)));
}
