/* Turns a session's checks and acknowledgements into goals, and reports their results. */
#include "base/clock.h"
#include "solve/session_internal.h"
#include "solve/smt_opening.h"

/* What a solver that stops by itself gets past its limit, to say so. */
#define TIME_TO_STOP_S 0.25

/* Whether any one of its solvers could answer the check again later. That is not so for an option
 * that no profile lists, whose meaning depends on which solvers accept it. */
static bool can_be_audited(const struct session *session)
{
    return !smt_options_has(&session->state->options, SMT_OPTION_UNCLAIMED) &&
           session->last.command && !session->last.only && !session->eligibility->has_history;
}

/* The runs on both sides of a conflict. Against a repeat stands the verdict of the last check. */
static GArray *find_conflicting_runs(const struct session *session,
                                     const struct check_result *check, bool repeats)
{
    GArray *runs = g_array_copy(check->runs);
    const struct configuration *source = session->last.source;
    if (repeats && source)
        g_array_append_vals(runs,
                            &(struct run){source->name, source->solver->version,
                                          .status = session->last.status, .trusted = true},
                            1);
    return runs;
}

static void report_check(struct session *session, const struct check_result *check, bool repeats)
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
    } else if ((conflicting_runs = check_result_bad_models(check))) {
        reproducer = g_string_new("; The model of the last check breaks the assertions.\n");
        smt_transcripts_print(session->transcripts, session->state, session->last.command,
                              conflicting_runs, reproducer);
        g_string_append(reproducer, "(get-model)\n");
    }
    report.check = check;
    report.repeats = repeats;
    report.reproducer = reproducer;
    report.conflicting_runs = conflicting_runs;
    if (!repeats && check->verdict != VERDICT_ERROR && can_be_audited(session))
        report.eligible = session_eligible(session);
    if (check->verdict == VERDICT_ERROR && session->setup.stops_at_error)
        session->flow = FLOW_HALT;
    session->report.features_s = 0;
    if (!repeats)
        smt_state_note_verdict(session->state, check->verdict);
    session->events->report(session->owner, &report);
}

void session_report_repeats(struct session *session, const struct check_result *repeated)
{
    bool conflict = repeated->verdict == VERDICT_CONFLICT;
    report_check(session,
                 &(struct check_result){.verdict = conflict ? VERDICT_CONFLICT : VERDICT_UNKNOWN,
                                        .reason = repeated->reason,
                                        .runs = repeated->runs},
                 true);
}

void session_refuse(struct session *session, const char *reason)
{
    struct check_result check;
    check_result_init(&check);
    check.verdict = VERDICT_ERROR;
    check.reason = g_strdup(reason);
    session->report.planned = session->report.by_selector = false;
    report_check(session, &check, false);
    check_result_done(&check);
}

/* Whether only one solver runs on the whole query, and it enforces the script's own limit. */
static bool stops_by_itself(const struct session *session)
{
    const struct eligible_set *eligible = session_eligible(session);
    size_t whole = 0;
    for (size_t i = 0; i < eligible->candidates->len; i++)
        whole += !eligible_set_at(eligible, i)->only;
    return session->state->wall_clock && whole == 1 &&
           eligible_set_at(eligible, 0)->configuration->solver->stops_itself;
}

static void set_limits(const struct session *session, struct goal *goal)
{
    const struct session_setup *setup = &session->setup;
    struct round *round = &goal->round;
    double own_s = smt_options_limit_s(&session->state->options);
    double limit_s =
        limit_least(limit_least(setup->check_limit_s, own_s), setup->solve.race.limit_s);
    goal->horizon_s = limit_s > 0 ? limit_s : setup->solve.config->settings.horizon_s;

    goal->is_limited = limit_s > 0;

    if (own_s > 0 && stops_by_itself(session))
        own_s += TIME_TO_STOP_S;
    round->limit_s = limit_least(round->limit_s, limit_least(setup->check_limit_s, own_s));
    if (!round->demands.is_check)
        return;
    double wall_s = limit_least(setup->wall_check_limit_s, session->state->wall_clock ? own_s : 0);
    round->ends_at_s = limit_least(setup->ends_at_s, wall_s > 0 ? clock_now_s() + wall_s : 0);
}

bool session_solve(struct session *session, struct goal goal, struct smt_step step,
                   const struct configuration *last_winner)
{
    const struct smt_state *state = session->state;
    step.model_constraints = session->last.model_constraints;
    /* With one check, a solver reads no more than the live commands, and needs no transcript. */
    step.transcripts = state->incremental ? session->transcripts : NULL;
    session->round_input = (struct smt_round){
        state, step, session_checks_models(session) ? &session->model_checks : NULL,
        session->eligibility->has_dialect, .pruning = session->round_input.pruning};

    const struct solver *native = session->eligibility->native_solver;
    native = native ? native : state->emulated_solver;
    struct round *round = &goal.round;
    round->eligible = session_eligible(session);
    round->input = &session->round_input;
    round->demands.is_check = step.check && !step.query;
    round->demands.constrained = step.model_constraints->len > 0;
    round->repeats_check = step.check && step.query;
    round->native_solver = native ? &native->base : NULL;
    round->opening = smt_opening(round, session->eligibility, state, last_winner);
    goal.features = session->report.features;
    set_limits(session, &goal);
    session->report.limit_s = goal.horizon_s;
    return !pipeline_solve(session->pipeline, &goal, &session->result);
}

/* One that may give only one verdict does not open a round. */
static bool may_open(const struct session *session, const struct configuration *configuration)
{
    size_t index;
    return eligible_set_find(session_eligible(session), configuration, &index)
               ? !eligible_set_at(session_eligible(session), index)->only
               : !configuration->only;
}

const struct configuration *session_living_winner(const struct session *session)
{
    bool alive = race_has_alive(pipeline_race(session->pipeline), session->last_winner);
    return alive && may_open(session, session->last_winner) ? session->last_winner : NULL;
}

const struct configuration *session_callers_configuration(const struct session *session)
{
    const struct solver *own = session->state->emulated_solver;
    own = own ? own : session->eligibility->native_solver;
    return own && eligible_set_find(session_eligible(session), &own->base, NULL) ? &own->base
                                                                                 : NULL;
}

/* The configurations with these names, which are joined by commas. NULL unless all are eligible. */
static GPtrArray *find_named(const struct eligible_set *eligible, const char *names)
{
    g_auto(GStrv) wanted = g_strsplit(names, ",", -1);
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    for (size_t i = 0; i < eligible->candidates->len; i++) {
        const struct configuration *configuration = eligible_set_at(eligible, i)->configuration;
        if (g_strv_contains((const char *const *)wanted, configuration->name))
            g_ptr_array_add(found, (void *)configuration);
    }
    return found->len > 0 && found->len == g_strv_length(wanted) ? g_steal_pointer(&found) : NULL;
}

/* Returns the verdict that the replay file has for this check, and sets who may answer it. A check
 * that was not recorded, or whose solvers are not here, is raced as usual. */
static enum verdict look_up_winners(struct session *session)
{
    char digits[SESSION_KEY_DIGITS + 1];
    sodium_bin2hex(digits, sizeof digits, session->report.key, SESSION_KEY_DIGITS / 2);
    const char *line =
        session->setup.winners ? g_hash_table_lookup(session->setup.winners, digits) : NULL;
    g_auto(GStrv) words = g_strsplit(line ? line : "", " ", 2);
    if (!words[0] || !words[1])
        return VERDICT_UNKNOWN;
    if (!session->setup.solve.cross_check || strchr(words[1], ','))
        session->last.only = find_named(session_eligible(session), words[1]);
    return (enum verdict)MAX(verdict_parse(words[0]), VERDICT_UNKNOWN);
}

bool session_check(struct session *session)
{
    const struct smt_state *state = session->state;
    struct last_check *last = &session->last;
    g_free(last->command);
    g_clear_pointer(&last->only, g_ptr_array_unref);
    *last = (struct last_check){.serial = last->serial + 1,
                                .model_constraints = g_string_truncate(last->model_constraints, 0)};
    if (state->stack.scope_error || !session_eligible(session)->candidates->len) {
        g_autofree char *nobody = g_strconcat("no solver can take this script",
                                              session_eligible(session)->obstacles, NULL);
        session_refuse(session, state->stack.scope_error ? state->stack.scope_error : nobody);
        return false;
    }

    last->command = smt_command_copy(state->command);
    session->report.planned = last->serial == 1;
    session->report.by_selector = false;
    enum verdict recorded = look_up_winners(session);
    struct goal goal = {.round.only = last->only,

                        .skips_look_up =
                            recorded != VERDICT_UNKNOWN || session->setup.solve.only_fills_cache,
                        .recorded = recorded};
    session_prepare_look_up(session, &goal);
    struct smt_step step = {.check = last->command, .check_serial = last->serial};
    return session_solve(session, goal, step, session_living_winner(session)) ||
           session_conclude(session);
}

/* A solver that stops by itself says unknown, as if it had given up. */
void session_review(void *owner, struct round_result *result)
{
    const struct session *session = owner;
    struct check_result *check = &result->check;
    if (session->need != SMT_NEEDS_CHECK || check->verdict != VERDICT_UNKNOWN ||
        result->timed_out || !stops_by_itself(session))
        return;
    double own_s = smt_options_limit_s(&session->state->options);
    if (own_s <= 0 || check->wall_s < own_s)
        return;
    result->timed_out = true;
    g_autofree char *said = check->reason;
    check->reason = g_strconcat("timeout; ", said, NULL);
    for (size_t i = 0; i < check->runs->len; i++)
        if (g_array_index(check->runs, struct run, i).status == RUN_UNKNOWN)
            g_array_index(check->runs, struct run, i).status = RUN_TIMEOUT;
}

static void conclude_check(struct session *session, const struct goal_result *result)
{
    struct last_check *last = &session->last;
    const struct check_result *check = &result->round.check;
    bool decided = verdict_is_decided(check->verdict);
    last->status = !decided ? RUN_UNKNOWN : check->verdict == VERDICT_SAT ? RUN_SAT : RUN_UNSAT;
    last->source = result->round.source;
    /* Of two solvers that agree, the one whose model has just passed its check gives the values. */
    const struct model_checks *checks = &session->model_checks;
    if (last->status == RUN_SAT && checks->source && checks->check_serial == last->serial &&
        checks->checker && checks->checker->finding == MODEL_HOLDS)
        last->source = checks->source;
    last->timed_out = result->round.timed_out;
    last->solved_in_s = result->solved_in_s;
    last->from_cache = check->cached;
    last->is_cached = result->is_cached;
    session_note_look_up(session, result);
    memcpy(last->chain, result->seed, KEY_BYTES);
    report_check(session, check, false);
    if (!decided && check->verdict != VERDICT_UNKNOWN)
        g_clear_pointer(&last->command, g_free);
}

static void acknowledge(struct session *session)
{
    session->events->text(session->owner, "success\n", strlen("success\n"), false);
}

bool session_ack(struct session *session)
{
    if (session_eligible(session)->candidates->len)
        return session_solve(session, (struct goal){0}, (struct smt_step){0},
                             session_living_winner(session));
    acknowledge(session); /* the next check will say why no solver can take the script */
    return false;
}

static void conclude_ack(struct session *session, const struct check_result *check)
{
    if (check->verdict != VERDICT_ERROR) {
        acknowledge(session);
        return;
    }
    smt_stack_retract(&session->state->stack);
    smt_stack_set_scope_error(&session->state->stack, check->reason);
    session_refuse(session, check->reason);
}

bool session_conclude(struct session *session)
{
    struct goal_result result = session->result;
    session->result = (struct goal_result){0};
    const struct check_result *check = &result.round.check;
    session->report.planned |= result.planned;
    session->report.by_selector |= result.by_selector;
    /* Neither a solver that gave up nor one that only gave a reply displaces a living winner. */
    if (result.round.source && !check->cached &&
        ((check->solver && may_open(session, result.round.source)) ||
         !session_living_winner(session)))
        session->last_winner = result.round.source;

    bool again = false;
    if (session->need == SMT_NEEDS_QUERY)
        again = follow_up_conclude(session, &result.round);
    else if (session->need == SMT_NEEDS_CHECK)
        conclude_check(session, &result);
    else
        conclude_ack(session, check);
    round_result_done(&result.round);
    return again;
}
