/* Decides when a session's check is looked up and pruned, and keeps what comes of it.
 *
 * A look-up takes time in proportion to the live assertions, and a solver that has them already may
 * well be quicker. So a session looks up at once only what a solver would have to read, or what it
 * has earned the time for. Any other check is raced first, and looked up if it turns out slow. */
#include "solve/session_internal.h"

/* Up to the first size, a look-up that is likely to hit is done on the loop. Past the second, only
 * the text is. */
enum { SHORT_BYTES = 32 * 1024, MAX_BYTES = 64 << 20 };

/* Up to this size, a check is found as quickly by its canonical key as by its text, and any look-up
 * is done on the loop. */
enum { TINY_BYTES = 4096 };

/* What look-ups may take: a fixed part, and shares of the time for solving and of the time saved.
 */
#define FREE_S 0.001
#define SOLVING_SHARE 0.02
#define SAVED_SHARE 0.5

/* A guess at the first look-up's time. */
#define LEAST_COST_S 20e-6
#define COST_PER_BYTE_S 20e-9

/* A check is slow once it has taken this long, and this many times as long as its look-up would. */
#define SLOW_S 0.002
#define SLOW_FACTOR 10

/* Above this rate, a solver that starts beside a look-up is mostly wasted. */
#define WARM_HIT_RATE 0.5

static bool has_unclaimed_option(const struct smt_state *state)
{
    return smt_options_has(&state->options, SMT_OPTION_UNCLAIMED);
}

/* What an option that no profile lists means depends on which solvers are asked. */
static void extend_by_solvers(const struct session *session, uint8_t key[KEY_BYTES])
{
    if (has_unclaimed_option(session->state))
        cache_extend_key(key, session_eligible(session)->digest, ELIGIBLE_DIGEST_BYTES);
}

static void make_keys(const struct session *session, uint8_t context[KEY_BYTES],
                      uint8_t tuning[KEY_BYTES])
{
    const struct smt_state *state = session->state;
    const char *logic = smt_logic_is_open(state->declared_logic) ? "" : state->declared_logic;
    memset(context, 0, KEY_BYTES);
    memset(tuning, 0, KEY_BYTES);
    cache_extend_key(context, logic, strlen(logic));
    for (size_t i = 0; i < state->options.all->len; i++) {
        const struct smt_option *option = state->options.all->pdata[i];
        if (!smt_option_matters(option))
            continue;
        g_autofree char *setting = g_strconcat(
            option->name, " ", option->value ? option->value : option->command->text, NULL);
        cache_extend_key(option->class == SMT_OPTION_TUNING ? tuning : context, setting,
                         strlen(setting));
    }
    extend_by_solvers(session, context);
}

/* Whether a pruned configuration must run even if it gains nothing. */
static bool must_prune(const struct session *session)
{
    const struct eligible_set *eligible = session_eligible(session);
    bool has_whole = false;
    for (size_t i = 0; i < eligible->candidates->len; i++) {
        const struct configuration *configuration = eligible_set_at(eligible, i)->configuration;
        has_whole |=
            !configuration->prune &&
            (!session->last.only || g_ptr_array_find(session->last.only, configuration, NULL));
    }
    return !has_whole || session->setup.solve.race.plan_kind == PLAN_EXHAUSTIVE;
}

/* The least pruned depth of the solver that the script is meant for, if that has most of the script
 * still to read. */
static const struct configuration *find_pruned_opener(const struct session *session)
{
    const struct eligible_set *eligible = session_eligible(session);
    const struct configuration *best = NULL;
    for (size_t i = 0; session->lookups.is_mostly_new && i < eligible->candidates->len; i++) {
        const struct configuration *configuration = eligible_set_at(eligible, i)->configuration;
        if (configuration->prune && !configuration->recipe.count &&
            configuration->solver == session->eligibility->native_solver &&
            (!best || configuration->prune < best->prune))
            best = configuration;
    }
    return best;
}

/* A model is kept only now, so that no reply waits for that. The entry under the text's key has
 * none, and would be found first. */
void session_end_look_up(struct session *session)
{
    struct lookups *lookups = &session->lookups;
    const struct model_checks *checks = &session->model_checks;
    if (lookups->current && checks->checker && checks->source &&
        checks->check_serial == lookups->model_serial &&
        smt_lookup_keep_model(lookups->current, checks->checker))
        cache_drop(solve_setup_cache(&session->setup.solve), lookups->key);
    lookups->model_serial = 0;
    g_clear_pointer(&lookups->current, smt_lookup_release);
    g_clear_pointer(&lookups->findings.entry, cached_entry_free);
}

void session_prepare_look_up(struct session *session, struct goal *goal)
{
    struct lookups *lookups = &session->lookups;
    const struct smt_stack *stack = &session->state->stack;
    bool is_busy = lookups->current && !smt_lookup_progress(lookups->current)->is_over;
    session_end_look_up(session);
    session->round_input.pruning = NULL;
    lookups->findings = (struct findings){0};
    goal->findings = &lookups->findings;
    lookups->is_mostly_new = session->last.serial == 1 ||
                             lookups->generation != stack->generation ||
                             stack->text->len > 2 * lookups->bytes;
    lookups->generation = stack->generation;
    lookups->bytes = stack->text->len;

    double cost_s = LEAST_COST_S + COST_PER_BYTE_S * (double)stack->text->len;
    bool has_earned = !is_busy && lookups->spent_s + cost_s <= FREE_S + lookups->earned_s;
    bool has_warm_solver = race_has_alive(pipeline_race(session->pipeline), session->last_winner);
    if (has_warm_solver && !has_earned && !must_prune(session) &&
        !(lookups->is_mostly_new && stack->text->len > SHORT_BYTES))
        goal->look_up_after_s = MAX(SLOW_S, SLOW_FACTOR * cost_s);

    struct user_cache cache = solve_setup_cache(&session->setup.solve);
    if (cache.cache && session->eligibility->has_history) {
        cache_count(cache, CACHE_UNCACHEABLE, 0);
    } else if (cache.cache) {
        goal->tuning_key = lookups->tuning_key;
        goal->key = memcpy(lookups->key, session->report.key, KEY_BYTES);
        extend_by_solvers(session, lookups->key);
    }
    lookups->is_cached = goal->key;
    lookups->skips_look_up = goal->skips_look_up;
}

static void take_progress(struct session *session)
{
    struct lookups *lookups = &session->lookups;
    struct lookup_progress *progress = smt_lookup_progress(lookups->current);
    const struct configuration *opener = find_pruned_opener(session);
    session->round_input.pruning = progress->pruning;
    session->round_input.must_prune = progress->pruning && must_prune(session);
    g_clear_pointer(&lookups->findings.entry, cached_entry_free);
    lookups->findings = progress->findings;
    progress->findings.entry = NULL;
    lookups->spent_s += progress->spent_s;
    if (opener && progress->pruning && pruning_pays(progress->pruning, opener->prune, 0))
        lookups->findings.opener = opener;
    lookups->findings.holds_race =
        !progress->is_over &&
        (lookups->expects_hit || (!progress->pruning && (opener || must_prune(session))));
}

static void on_progress(void *owner)
{
    struct session *session = owner;
    if (session->phase != SESSION_SOLVING || session->need != SMT_NEEDS_CHECK) {
        session->lookups.spent_s += smt_lookup_progress(session->lookups.current)->spent_s;
        return;
    }
    take_progress(session);
    pipeline_take_findings(session->pipeline);
}

/* Options that change the meaning may not keep unsat for a superset, unless their solver prunes. */
void session_search(void *owner)
{
    struct session *session = owner;
    struct lookups *lookups = &session->lookups;
    const struct solve_setup *setup = &session->setup.solve;
    const struct smt_state *state = session->state;
    struct lookup_order order = {&session->model_checks, setup->race.requester.usage, state,
                                 .skips_look_up = lookups->skips_look_up};
    const struct eligible_set *eligible = session_eligible(session);
    for (size_t i = 0, count = 0; i < eligible->candidates->len && count < sizeof order.depths;
         i++) {
        uint8_t depth = (uint8_t)eligible_set_at(eligible, i)->configuration->prune;
        if (depth && !memchr(order.depths, depth, count))
            order.depths[count++] = depth;
    }
    order.prunes = order.depths[0];
    order.uses_subsets = order.prunes || setup->only_fills_cache ||
                         !(session->eligibility->has_dialect || has_unclaimed_option(state));
    if (lookups->is_cached) {
        order.cache = solve_setup_cache(setup);
        order.shared_cache = setup->shared_cache;
        make_keys(session, order.context, lookups->tuning_key);
    }
    if ((!order.prunes && !order.cache.cache) ||
        (state->stack.text->len > MAX_BYTES && !must_prune(session)))
        return;
    lookups->expects_hit =
        order.cache.cache && cache_account(order.cache).recent_hit_rate > WARM_HIT_RATE;
    order.is_short = state->stack.text->len + state->command->length <=
                     (lookups->expects_hit ? SHORT_BYTES : TINY_BYTES);
    lookups->current = smt_lookup_start(&order, on_progress, session);
    take_progress(session);
}

bool session_vet(void *owner, const Cached__Entry *entry)
{
    struct smt_lookup *lookup = ((struct session *)owner)->lookups.current;
    return !*entry->model || (lookup && smt_lookup_check_model(lookup, entry));
}

bool session_keep(void *owner, Cached__Entry *entry)
{
    struct session *session = owner;
    if (!session->lookups.current)
        return true;
    smt_lookup_keep(session->lookups.current, entry, session->result.round.source->prune);
    return !session->lookups.findings.key || session->state->stack.text->len > TINY_BYTES;
}

void session_note_look_up(struct session *session, const struct goal_result *result)
{
    struct lookups *lookups = &session->lookups;
    const struct check_result *check = &result->round.check;
    lookups->earned_s += SOLVING_SHARE * check->wall_s + SAVED_SHARE * check->saved_s;
    if (check->cached && check->verdict == VERDICT_SAT && lookups->current &&
        smt_lookup_progress(lookups->current)->has_model) {
        session->model_checks.source = result->round.source;
        session->model_checks.check_serial = session->last.serial;
    }
}
