#include "solve/recheck.h"

#include "base/clock.h"
#include "solve/entries.h"

/* The other solvers may take this long, and this many times what the first one took. */
#define RIVALS_S 2.0
#define RIVALS_FACTOR 10

bool recheck_begin(struct recheck *recheck, const struct solve_setup *setup, struct goal *goal,
                   const uint8_t key[KEY_BYTES], Cached__Entry **entry)
{
    if ((*entry)->n_authors > 1 ||
        (*entry)->made_at_us > cache_account(solve_setup_cache(setup)).rechecks_until_us)
        return false;
    struct round *round = &goal->round;
    g_autoptr(GPtrArray) rivals = g_ptr_array_new();
    for (size_t i = 0; i < round->eligible->candidates->len; i++) {
        const struct configuration *rival = eligible_set_at(round->eligible, i)->configuration;
        if (!g_str_equal(rival->solver->base.name, (*entry)->authors[0]->solver) && !rival->only &&
            (!round->only || g_ptr_array_find((GPtrArray *)round->only, rival, NULL)))
            g_ptr_array_add(rivals, (void *)rival);
    }
    if (!rivals->len)
        return false;
    *recheck = (struct recheck){g_steal_pointer(entry), .rivals = g_steal_pointer(&rivals)};
    memcpy(recheck->key, key, KEY_BYTES);
    round->only = recheck->rivals;
    round->limit_s = limit_least(round->limit_s, RIVALS_S + RIVALS_FACTOR * recheck->entry->wall_s);
    return true;
}

/* The cached verdict joins the runs, so that its solver is a suspect too. */
static void make_conflict(const struct recheck *recheck, struct check_result *check)
{
    const Cached__Author *author = recheck->entry->authors[0];
    struct run run = {g_intern_string(author->configuration), g_intern_string(author->version),
                      .status = (enum run_status)run_status_parse(recheck->entry->verdict),
                      .trusted = true};
    g_array_append_val(check->runs, run);
    check_result_contradict(check, run.solver, run_status_verdict(run.status));
}

void recheck_judge(struct recheck *recheck, const struct solve_setup *setup,
                   struct goal_result *result)
{
    struct check_result *check = &result->round.check;
    Cached__Entry *entry = recheck->entry;
    if (check->verdict == VERDICT_CONFLICT || verdict_is_decided(check->verdict)) {
        cache_drop(solve_setup_cache(setup), recheck->key);
        if (verdict_opposite(check->verdict) == (enum verdict)verdict_parse(entry->verdict))
            make_conflict(recheck, check);
        return;
    }
    g_autoptr(Cached__Entry) stored = cache_peek(solve_setup_cache(setup), recheck->key);
    if (stored && stored->made_at_us == entry->made_at_us) {
        stored->made_at_us = g_get_real_time();
        cache_put(solve_setup_cache(setup), recheck->key, stored);
    }
    round_result_done(&result->round);
    *result = (struct goal_result){0};
    entry_to_result(setup, entry, result);
    check->saved_s = 0;
}

void recheck_done(struct recheck *recheck)
{
    g_clear_pointer(&recheck->entry, cached_entry_free);
    g_clear_pointer(&recheck->rivals, g_ptr_array_unref);
}
