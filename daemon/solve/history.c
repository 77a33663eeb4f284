#include "solve/history.h"

#include <math.h>

/* The first one, and two repeats. */
enum { HOPELESS_TIMEOUTS = 3 };

#define WORTH_REMEMBERING_S                                                                        \
    0.05                   /* a winner that was quicker may just have been the first to run        \
                            */
#define WINNERS_PATIENCE 2 /* times as long as it took before */
#define UNTRIED_SHARE 0.5  /* of the limit, for the configuration that opens a repeat */
#define SAME_LIMIT 1.1     /* a limit may be this many times another, and count as the same */
#define FULL_CPU 0.8       /* of a run's wall time */

bool history_recall_winner(const struct solve_setup *setup, struct goal *goal)
{
    if (!goal->findings->near_key)
        return false;
    g_autoptr(Cached__Entry) entry = cache_get(solve_setup_cache(setup), goal->findings->near_key);
    if (!entry || !entry->n_authors)
        return false;
    struct opening *opening = &goal->round.opening;
    if (entry->wall_s >= WORTH_REMEMBERING_S &&
        eligible_set_find(goal->round.eligible,
                          configuration_find(setup->config, entry->authors[0]->configuration),
                          &opening->presolver))
        opening->lead_s = fmin(fmax(opening->lead_s, WINNERS_PATIENCE * entry->wall_s),
                               UNTRIED_SHARE * goal->horizon_s);
    return true;
}

static void make_key(const struct solve_setup *setup, const struct goal *goal,
                     uint8_t key[KEY_BYTES])
{
    const uint64_t resources[] = {setup->race.cores, setup->race.memory_bytes, setup->cross_check};
    memcpy(key, goal_widest_key(goal), KEY_BYTES);
    if (goal->tuning_key)
        cache_extend_key(key, goal->tuning_key, KEY_BYTES);
    cache_extend_key(key, goal->round.eligible->digest, ELIGIBLE_DIGEST_BYTES);
    cache_extend_key(key, resources, sizeof resources);
}

Cached__Entry *history_timeouts(const struct solve_setup *setup, const struct goal *goal)
{
    uint8_t key[KEY_BYTES];
    make_key(setup, goal, key);
    return cache_get(solve_setup_cache(setup), key);
}

bool history_is_hopeless(const struct goal *goal, const Cached__Entry *timeouts, int64_t since_us)
{
    return goal->is_limited && goal->horizon_s <= SAME_LIMIT * timeouts->wall_s &&
           (timeouts->timeouts >= HOPELESS_TIMEOUTS ||
            (since_us && timeouts->made_at_us >= since_us));
}

void history_give_up(const Cached__Entry *timeouts, struct goal_result *result)
{
    struct check_result *check = &result->round.check;
    check_result_init(check);
    check->reason = g_strdup_printf(
        "timeout; this query has timed out %s with these solvers and %.3g s, so it was not tried "
        "again; "
        "give it more time, or use --no-cache",
        timeouts->timeouts < HOPELESS_TIMEOUTS ? "just now" : "three times", timeouts->wall_s);
    check->cached = result->round.timed_out = true;
    check->saved_s = timeouts->wall_s;
}

static Cached__Effort *find_effort(const Cached__Entry *timeouts, const char *configuration)
{
    for (size_t i = 0; i < timeouts->n_efforts; i++)
        if (g_str_equal(timeouts->efforts[i]->configuration, configuration))
            return timeouts->efforts[i];
    return NULL;
}

/* One that has ended by itself counts as having had all the time. */
void history_try_untried(struct goal *goal, const Cached__Entry *timeouts)
{
    const struct eligible_set *eligible = goal->round.eligible;
    double lead_s = UNTRIED_SHARE * goal->horizon_s, least_s = lead_s;
    for (size_t i = 0; i < eligible->candidates->len; i++) {
        const struct candidate *candidate = eligible_set_at(eligible, i);
        const Cached__Effort *effort = find_effort(timeouts, candidate->configuration->name);
        double had_s = effort ? effort->wall_s : 0;
        if (had_s < least_s && !candidate->futile && (effort || !candidate->configuration->prune)) {
            least_s = had_s;
            goal->round.opening = (struct opening){i, .lead_s = lead_s};
        }
    }
}

static void add_effort(Cached__Entry *timeouts, const struct run *run)
{
    Cached__Effort *effort = find_effort(timeouts, run->solver);
    if (!effort) {
        effort = g_new(Cached__Effort, 1);
        cached__effort__init(effort);
        effort->configuration = g_strdup(run->solver);
        timeouts->efforts = g_renew(Cached__Effort *, timeouts->efforts, timeouts->n_efforts + 1);
        timeouts->efforts[timeouts->n_efforts++] = effort;
    }
    bool was_stopped = run->status == RUN_TIMEOUT || run->status == RUN_CENSORED;
    effort->wall_s = was_stopped ? fmax(effort->wall_s, run->wall_s) : INFINITY;
}

static bool had_full_time(const struct check_result *check)
{
    double cpu_s = 0, wall_s = 0;
    bool has_timeout = false;
    for (size_t i = 0; i < check->runs->len; i++) {
        const struct run *run = &g_array_index(check->runs, struct run, i);
        has_timeout |= run->status == RUN_TIMEOUT;
        cpu_s += run->cpu_s;
        wall_s += run->wall_s;
    }
    return has_timeout && cpu_s >= FULL_CPU * wall_s;
}

void history_note_timeout(const struct solve_setup *setup, const struct goal *goal,
                          const struct round_result *result)
{
    const struct check_result *check = &result->check;
    if (!result->timed_out || check->verdict != VERDICT_UNKNOWN || !had_full_time(check))
        return;
    g_autoptr(Cached__Entry) timeouts = history_timeouts(setup, goal);
    if (!timeouts)
        cached__entry__init(timeouts = g_new(Cached__Entry, 1));
    double had_s =
        fmin(check->wall_s, goal->horizon_s); /* earlier checks may have used up a part */
    if (SAME_LIMIT * had_s < timeouts->wall_s)
        return;
    if (had_s > SAME_LIMIT * timeouts->wall_s) {
        timeouts->timeouts = 0;
        timeouts->wall_s = had_s;
    }
    timeouts->timeouts++;
    timeouts->made_at_us = g_get_real_time();
    for (size_t i = 0; i < check->runs->len; i++)
        add_effort(timeouts, &g_array_index(check->runs, struct run, i));
    uint8_t key[KEY_BYTES];
    make_key(setup, goal, key);
    cache_put(solve_setup_cache(setup), key, timeouts);
}
