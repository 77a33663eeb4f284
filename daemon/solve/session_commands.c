#include "base/clock.h"
#include "solve/planner.h"
#include "solve/session_internal.h"

/* What a solver that stops by itself gets past its limit, to say so. */
#define TIME_TO_STOP_S 0.25

/* Whether any of its solvers could answer the check afterwards, by itself. What an option that no
 * profile lists means depends on which solvers accept it. */
static bool stands_alone(const struct session *session)
{
    const GPtrArray *options = session->state->options.all;
    for (size_t i = 0; i < options->len; i++) {
        const struct smt_option *option = options->pdata[i];
        if (option->command && option->class == SMT_OPTION_UNCLAIMED)
            return false;
    }
    return !session->last.only && !session->eligibility->has_history;
}

/* The runs on both sides of a conflict. The verdict of the last check stands against a repeat. */
static GArray *find_conflicting_runs(const struct session *session,
                                     const struct check_result *check, bool repeats)
{
    GArray *runs = g_array_copy(check->runs);
    const struct configuration *source = session->last.source;
    if (repeats && source)
        g_array_append_vals(runs,
                            &(struct run){source->name, source->solver->version,
                                          session->last.status, .trusted = true},
                            1);
    return runs;
}

static void report_check(struct session *session, const struct check_result *check,
                         const char *agreed, bool repeats)
{
    struct report report = session->report;
    g_autoptr(GString) reproducer = NULL;
    g_autoptr(GArray) conflicting_runs = NULL;
    if (check->verdict == VERDICT_CONFLICT) {
        g_autofree char *reason = g_strdelimit(g_strdup(check->reason), "\r\n", ' ');
        conflicting_runs = find_conflicting_runs(session, check, repeats);
        reproducer = g_string_new(NULL);
        g_string_printf(reproducer, "; Solvers disagree on the last check. %s\n", reason);
        smt_transcripts_print(session->transcripts, session->state, session->last.command,
                              conflicting_runs, reproducer);
    }
    report.check = check;
    report.agreed = agreed;
    report.repeats = repeats;
    report.reproducer = reproducer;
    report.conflicting_runs = conflicting_runs;
    if (session->last.command && !repeats && check->verdict != VERDICT_ERROR &&
        stands_alone(session))
        report.eligible = &session->eligibility->eligible;
    session->failed |= check->verdict == VERDICT_ERROR;
    session->report.features_s = 0;
    if (!repeats)
        smt_state_note_verdict(session->state, check->verdict);
    session->events->check(session->owner, &report);
}

void asking_report_repeats(struct session *session, const struct check_result *repeated)
{
    bool conflict = repeated->verdict == VERDICT_CONFLICT;
    report_check(session,
                 &(struct check_result){.verdict = conflict ? VERDICT_CONFLICT : VERDICT_UNKNOWN,
                                        .reason = repeated->reason,
                                        .runs = repeated->runs},
                 NULL, true);
}

void asking_refuse(struct session *session, const char *reason)
{
    struct check_result check;
    check_result_init(&check);
    check.verdict = VERDICT_ERROR;
    check.reason = g_strdup(reason);
    session->report.planned = session->report.by_selector = false;
    report_check(session, &check, NULL, false);
    check_result_done(&check);
}

/* Whether one solver runs, and it enforces the script's own limit. */
static bool stops_by_itself(const struct session *session)
{
    const struct eligible_set *eligible = &session->eligibility->eligible;
    return session->state->wall_clock && eligible->candidates->len == 1 &&
           eligible_set_at(eligible, 0)->configuration->solver->stops_itself;
}

static void limit_round(struct session *session, struct round *round)
{
    const struct session_setup *setup = &session->setup;
    double own_s = smt_options_limit_s(&session->state->options);
    double limit_s = limit_least(limit_least(setup->check_limit_s, own_s), setup->race.limit_s);
    session->report.limit_s = limit_s > 0 ? limit_s : setup->config->settings.horizon_s;

    if (own_s > 0 && stops_by_itself(session))
        own_s += TIME_TO_STOP_S;
    round->limit_s = limit_least(round->limit_s, limit_least(setup->check_limit_s, own_s));
    if (!round_is_check(round))
        return;
    double wall_s = limit_least(setup->wall_check_limit_s, session->state->wall_clock ? own_s : 0);
    round->ends_at_s = limit_least(setup->ends_at_s, wall_s > 0 ? clock_now_s() + wall_s : 0);
}

bool asking_begin_round(struct session *session, struct round round,
                        const struct configuration *last_winner)
{
    const struct smt_state *state = session->state;
    const struct solver *native_solver = session->eligibility->native_solver
                                             ? session->eligibility->native_solver
                                             : state->emulated_solver;
    round.eligible = &session->eligibility->eligible;
    round.native_solver = native_solver ? &native_solver->base : NULL;
    round.step.model_constraints = session->last.model_constraints;
    /* With one check, a solver reads no more than the live commands. */
    round.step.transcripts = state->incremental ? session->transcripts : NULL;
    limit_round(session, &round);
    planner_open(&round, session->eligibility, state, last_winner);
    race_begin(session->race, &round);
    return true;
}

const struct configuration *session_living_winner(const struct session *session)
{
    return race_has_alive(session->race, session->last_winner) ? session->last_winner : NULL;
}

static bool are_candidates(const struct smt_eligibility *eligibility, const char *names)
{
    g_auto(GStrv) wanted = g_strsplit(names, ",", -1);
    unsigned found = 0;
    for (size_t i = 0; i < eligibility->eligible.candidates->len; i++)
        found +=
            g_strv_contains((const char *const *)wanted,
                            eligible_set_at(&eligibility->eligible, i)->configuration->name) != 0;
    return found > 0 && found == g_strv_length(wanted);
}

const struct configuration *session_callers_configuration(const struct session *session)
{
    const struct solver *own = session->state->emulated_solver
                                   ? session->state->emulated_solver
                                   : session->eligibility->native_solver;
    return own && eligible_set_has(&session->eligibility->eligible, &own->base) ? &own->base : NULL;
}

/* A query that was not recorded, or whose solvers are not here, is raced as usual. */
static void look_up_winners(struct session *session)
{
    char digits[SESSION_KEY_DIGITS + 1];
    sodium_bin2hex(digits, sizeof digits, session->report.key, SESSION_KEY_DIGITS / 2);
    const char *line =
        session->setup.winners ? g_hash_table_lookup(session->setup.winners, digits) : NULL;
    g_auto(GStrv) parts = g_strsplit(line ? line : "", " ", 2);
    if (!parts[0] || !parts[1])
        return;
    int verdict = verdict_parse(parts[0]);
    session->last.recorded = verdict < 0 ? VERDICT_UNKNOWN : (enum verdict)verdict;
    if (are_candidates(session->eligibility, parts[1]) &&
        (!session->setup.cross_check || strchr(parts[1], ',')))
        session->last.only = g_strdup(parts[1]);
}

static bool answer_from_cache(struct session *session)
{
    const struct session_setup *setup = &session->setup;
    struct last_check *last = &session->last;
    memcpy(last->cache_key, session->report.key, SMT_KEY_BYTES);
    cache_extend_key(last->cache_key, session->eligibility->eligible.digest,
                     sizeof session->eligibility->eligible.digest);
    cache_extend_key(last->cache_key, &setup->cross_check, sizeof setup->cross_check);
    const struct cached *cached =
        last->recorded ? NULL : cache_get(last->cache, setup->user, last->cache_key);
    if (!cached)
        return false;

    last->from_cache = true;
    last->solved_in_s = cached->wall_s;
    last->status = cached->verdict == VERDICT_SAT ? RUN_SAT : RUN_UNSAT;
    last->source = configuration_find(setup->config, cached->solver);
    memcpy(last->chain, cached->seed, SMT_KEY_BYTES);
    struct check_result check;
    check_result_init(&check);
    check.verdict = cached->verdict;
    check.solver = cached->solver;
    check.cached = true;
    report_check(session, &check, cached->text, false);
    check_result_done(&check);
    return true;
}

bool asking_check(struct session *session)
{
    const struct smt_state *state = session->state;
    struct last_check *last = &session->last;
    g_free(last->command);
    g_free(last->only);
    *last = (struct last_check){.serial = last->serial + 1,
                                .model_constraints = g_string_truncate(last->model_constraints, 0)};
    if (state->stack.scope_error || !session->eligibility->eligible.candidates->len) {
        g_autofree char *nobody = g_strconcat("no solver can take this script",
                                              session->eligibility->eligible.obstacles, NULL);
        asking_refuse(session, state->stack.scope_error ? state->stack.scope_error : nobody);
        return false;
    }

    last->command = smt_command_copy(state->command);
    session->report.planned = last->serial == 1;
    session->report.by_selector = false;
    last->cache = session->eligibility->has_history ? NULL : session->setup.cache;
    look_up_winners(session);
    if (session->last.cache && answer_from_cache(session))
        return false;
    struct round round = {.step = {.check = last->command, .check_serial = last->serial},
                          .only = last->only,
                          .cross_check = session->setup.cross_check};
    return asking_begin_round(session, round, session_living_winner(session));
}

/* A solver that stops by itself says unknown, as if it had given up. */
static void note_own_timeout(const struct session *session, struct race_result *result)
{
    struct check_result *check = &result->check;
    double own_s = smt_options_limit_s(&session->state->options);
    if (check->verdict != VERDICT_UNKNOWN || result->timed_out || !stops_by_itself(session) ||
        own_s <= 0 || check->wall_s < own_s)
        return;
    result->timed_out = true;
    g_autofree char *said = check->reason;
    check->reason = g_strconcat("timeout; ", said, NULL);
    for (size_t i = 0; i < check->runs->len; i++)
        if (g_array_index(check->runs, struct run, i).status == RUN_UNKNOWN)
            g_array_index(check->runs, struct run, i).status = RUN_TIMEOUT;
}

static void conclude_check(struct session *session, struct race_result *result)
{
    struct last_check *last = &session->last;
    struct check_result *check = &result->check;
    note_own_timeout(session, result);
    if (verdict_is_decided(check->verdict) && last->recorded && check->verdict != last->recorded) {
        check->reason = g_strdup_printf("%s: %s; recorded: %s", check->solver,
                                        verdict_name(check->verdict), verdict_name(last->recorded));
        check->verdict = VERDICT_CONFLICT;
        check->solver = NULL;
    }
    bool decided = verdict_is_decided(check->verdict);
    last->status = !decided ? RUN_UNKNOWN : check->verdict == VERDICT_SAT ? RUN_SAT : RUN_UNSAT;
    last->source = result->source;
    last->timed_out = result->timed_out;
    last->solved_in_s = check->wall_s;
    if (decided && session->last.cache) {
        /* Replies kept for an earlier model of this query must not be mixed with this one's. */
        struct cached cached = {check->verdict, check->solver, check->wall_s,
                                .text = result->agreed};
        randombytes_buf(cached.seed, sizeof cached.seed);
        memcpy(last->chain, cached.seed, sizeof cached.seed);
        cache_put(session->last.cache, session->setup.user, last->cache_key, &cached);
    }
    report_check(session, check, decided ? result->agreed : NULL, false);
    if (!decided && check->verdict != VERDICT_UNKNOWN)
        g_clear_pointer(&last->command, g_free);
}

static void acknowledge(struct session *session)
{
    session->events->text(session->owner, "success\n", strlen("success\n"), false);
}

bool asking_ack(struct session *session)
{
    if (session->eligibility->eligible.candidates->len)
        return asking_begin_round(session, (struct round){0}, session_living_winner(session));
    acknowledge(session); /* the next check will say why nobody can take it */
    return false;
}

static void conclude_ack(struct session *session, const struct race_result *result)
{
    if (result->check.verdict != VERDICT_ERROR) {
        acknowledge(session);
        return;
    }
    smt_stack_retract(&session->state->stack);
    smt_stack_set_scope_error(&session->state->stack, result->check.reason);
    asking_refuse(session, result->check.reason);
}

bool asking_conclude(struct session *session, struct race_result *result)
{
    /* Neither one that gave up nor one that was asked a question displaces a living winner. */
    if (result->source && (result->agreed || !session_living_winner(session)))
        session->last_winner = result->source;
    if (session->need == SMT_NEEDS_QUERY)
        return follow_up_conclude(session, result);
    if (session->need == SMT_NEEDS_CHECK)
        conclude_check(session, result);
    else
        conclude_ack(session, result);
    return false;
}
