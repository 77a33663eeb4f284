#include "base/clock.h"
#include "race/planner.h"
#include "race/session_parts.h"
#include "smt/dialogue.h"
#include "smt/format.h"
#include "smt/info.h"

#define RESOLVE_S 2.0
#define RESOLVE_FACTOR 10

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
    return !session->last.only && !session->field->has_history;
}

static void report_check(struct session *session, const struct check *check, const char *agreed,
                         bool repeats)
{
    struct report report = session->report;
    g_autoptr(GString) reproducer = NULL;
    if (check->verdict == VERDICT_CONFLICT) {
        g_autofree char *reason = g_strdelimit(g_strdup(check->reason), "\r\n", ' ');
        reproducer = g_string_new(NULL);
        g_string_printf(reproducer, "; Solvers disagree on this query. %s\n", reason);
        smt_state_print(session->state, session->last.command, reproducer);
    }
    report.check = check;
    report.agreed = agreed;
    report.repeats = repeats;
    report.reproducer = reproducer;
    if (session->last.command && !repeats && check->verdict != VERDICT_ERROR &&
        stands_alone(session))
        report.lineup = &session->field->lineup;
    session->failed |= check->verdict == VERDICT_ERROR;
    session->report.features_s = 0;
    session->events->check(session->owner, &report);
}

void asking_refuse(struct session *session, const char *reason)
{
    struct check check;
    check_init(&check);
    check.verdict = VERDICT_ERROR;
    check.reason = g_strdup(reason);
    session->report.planned = session->report.by_model = false;
    report_check(session, &check, NULL, false);
    check_done(&check);
}

static void reply_error(struct session *session, const char *why)
{
    g_autofree char *message = g_strdup_printf("line %u: %s", session->state->command->line, why);
    g_autoptr(GString) text = g_string_new(NULL);
    smt_append_error(text, message);
    session->events->text(session->owner, text->str, text->len, session->state->following_up);
}

static bool begin_heat(struct session *session, struct heat heat, const struct solver *incumbent)
{
    const struct session_setup *setup = &session->setup;
    heat.lineup = &session->field->lineup;
    heat.author = session->field->author ? &session->field->author->base : setup->persona;
    heat.step.pins = session->last.pins;
    heat.limit_s = limit_least(setup->check_limit_s, smt_options_limit_s(&session->state->options));
    planner_open(&heat, session->field, session->state, incumbent);

    double limit_s = limit_least(heat.limit_s, setup->race.limit_s);
    session->report.limit_s = limit_s > 0 ? limit_s : setup->config->settings.horizon_s;
    race_begin(session->race, &heat);
    return true;
}

static const struct solver *living_incumbent(const struct session *session)
{
    return race_has_alive(session->race, session->incumbent) ? session->incumbent : NULL;
}

static bool are_candidates(const struct smt_field *field, const char *names)
{
    g_auto(GStrv) wanted = g_strsplit(names, ",", -1);
    unsigned found = 0;
    for (size_t i = 0; i < field->lineup.candidates->len; i++)
        found += g_strv_contains((const char *const *)wanted,
                                 lineup_candidate(&field->lineup, i)->solver->name) != 0;
    return found > 0 && found == g_strv_length(wanted);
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
    if (are_candidates(session->field, parts[1]) &&
        (!session->setup.cross_check || strchr(parts[1], ',')))
        session->last.only = g_strdup(parts[1]);
}

static bool answer_from_cache(struct session *session)
{
    const struct session_setup *setup = &session->setup;
    struct last_check *last = &session->last;
    memcpy(last->cache_key, session->report.key, SMT_KEY_BYTES);
    cache_extend_key(last->cache_key, session->field->lineup.digest,
                     sizeof session->field->lineup.digest);
    cache_extend_key(last->cache_key, &setup->cross_check, sizeof setup->cross_check);
    const struct cached *cached =
        last->recorded ? NULL : cache_get(last->cache, setup->user, last->cache_key);
    if (!cached)
        return false;

    last->from_cache = true;
    last->solved_in_s = cached->wall_s;
    last->status = cached->verdict == VERDICT_SAT ? RUN_SAT : RUN_UNSAT;
    last->source = config_find_solver(setup->config, cached->solver);
    memcpy(last->chain, cached->seed, SMT_KEY_BYTES);
    struct check check;
    check_init(&check);
    check.verdict = cached->verdict;
    check.solver = cached->solver;
    check.cached = true;
    report_check(session, &check, cached->text, false);
    check_done(&check);
    return true;
}

bool asking_check(struct session *session)
{
    const struct smt_state *state = session->state;
    struct last_check *last = &session->last;
    g_free(last->command);
    g_free(last->only);
    *last =
        (struct last_check){.serial = last->serial + 1, .pins = g_string_truncate(last->pins, 0)};
    if (state->stack.poison || !session->field->lineup.candidates->len) {
        g_autofree char *nobody =
            g_strconcat("no solver can take this script", session->field->lineup.obstacles, NULL);
        asking_refuse(session, state->stack.poison ? state->stack.poison : nobody);
        return false;
    }

    last->command = smt_command_copy(state->command);
    session->report.planned = last->serial == 1;
    session->report.by_model = false;
    last->cache = session->field->has_history ? NULL : session->setup.cache;
    look_up_winners(session);
    if (session->last.cache && answer_from_cache(session))
        return false;
    struct heat heat = {.step = {.check = last->command, .check_serial = last->serial},
                        .only = last->only,
                        .cross_check = session->setup.cross_check};
    return begin_heat(session, heat, living_incumbent(session));
}

static void conclude_check(struct session *session, struct result *result)
{
    struct last_check *last = &session->last;
    struct check *check = &result->check;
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

static bool is_follow_up(const struct session *session)
{
    return session->state->following_up && session->last.command;
}

/* Whether the query is one that the last verdict entitles the caller to. */
static bool is_owed(const struct session *session)
{
    int follows = smt_commands[session->state->command->kind].follows;
    return is_follow_up(session) && follows &&
           follows == (int)run_status_verdict(session->last.status);
}

/* A script in one solver's dialect may have set that solver's format too, so it keeps that. */
static void reply(struct session *session, const char *said, bool is_new)
{
    struct last_check *last = &session->last;
    g_autoptr(GString) text = g_string_new(NULL);
    bool pinned = smt_format_reply(last->command, session->state->command, said, text, last->pins);
    if (session->field->has_history) /* pins would narrow what an objective ranges over */
        g_string_truncate(last->pins, 0);
    if (session->field->has_dialect && *said)
        g_string_printf(text, "%s\n", said);
    smt_walker_restore_names(&session->state->script->walker, text);

    if (is_owed(session) && last->cache) {
        /* Only what a later solver can be held to may come from the cache. */
        if (is_new && pinned && !smt_reply_is_failure(said))
            cache_put(last->cache, session->setup.user, last->chain,
                      &(struct cached){.text = said});
        cache_extend_key(last->chain, said, strlen(said));
    }
    session->events->text(session->owner, text->str, text->len, session->state->following_up);
}

static bool follow_up(struct session *session)
{
    const struct smt_command *query = session->state->command;
    struct last_check *last = &session->last;
    bool owed = is_owed(session);
    bool decided = last->status != RUN_UNKNOWN;
    bool alive = !last->from_cache && race_has_alive(session->race, last->source);
    if (owed && session->last.cache) {
        uint8_t key[SMT_KEY_BYTES]; /* the query, with any definitions since the check */
        smt_state_key(session->state, key);
        cache_extend_key(last->chain, key, sizeof key);
        const struct cached *cached =
            last->from_cache ? cache_get(session->last.cache, session->setup.user, last->chain)
                             : NULL;
        if (cached) {
            reply(session, cached->text, false);
            return false;
        }
    }
    if (smt_info_asks_reason(query) && (!alive || last->timed_out)) {
        reply(session,
              last->timed_out ? "(:reason-unknown timeout)" : "(:reason-unknown incomplete)",
              false);
        return false;
    }
    if (!owed && smt_commands[query->kind].follows && (decided || !alive)) {
        /* Tools know this error by these words. */
        bool wants_model = smt_commands[query->kind].follows == VERDICT_SAT;
        g_autofree char *what =
            g_strdelimit(g_strdup(smt_commands[query->kind].name + strlen("get-")), "-", ' ');
        g_autofree char *why =
            g_strdup_printf("%s is not available after %s", wants_model ? "model" : what,
                            run_status_name(last->status));
        reply_error(session, why);
        return false;
    }

    /* Facts about the solver are not worth solving the query again for. */
    bool needs_check =
        alive || (decided && query->kind != SMT_GET_INFO && query->kind != SMT_GET_OPTION);
    struct heat heat = {.step = {needs_check ? last->command : NULL, last->serial, .query = query},
                        .only = last->only,
                        .expected = last->status,
                        .must_succeed = owed};
    /* A verdict from the cache must not leave its model out of reach under a shorter limit. */
    heat.least_s = last->from_cache && owed ? RESOLVE_S + RESOLVE_FACTOR * last->solved_in_s : 0;
    last->from_cache &= !needs_check;
    return begin_heat(session, heat, last->source);
}

bool asking_query(struct session *session)
{
    const struct smt_command *query = session->state->command;
    const struct solver *persona = session->setup.persona;
    bool about_persona = persona && smt_info_asks_identity(query);
    if (!session->field->lineup.candidates->len) {
        g_autofree char *why = g_strconcat("no solver can answer this command",
                                           session->field->lineup.obstacles, NULL);
        reply_error(session, why);
        return false;
    }
    if (is_follow_up(session) && !about_persona)
        return follow_up(session);
    if (smt_commands[query->kind].follows) {
        reply_error(session, "there has been no verdict since the last change");
        return false;
    }
    struct heat heat = {.step.query = query, .only = about_persona ? persona->name : NULL};
    return begin_heat(session, heat, about_persona ? persona : living_incumbent(session));
}

static void conclude_query(struct session *session, const struct result *result)
{
    const struct session_setup *setup = &session->setup;
    struct last_check *last = &session->last;
    if (result->check.runs->len && is_follow_up(session))
        report_check(session,
                     &(struct check){.verdict = result->check.verdict == VERDICT_CONFLICT
                                                    ? VERDICT_CONFLICT
                                                    : VERDICT_UNKNOWN,
                                     .reason = result->check.reason,
                                     .runs = result->check.runs},
                     NULL, true);
    if (result->check.verdict == VERDICT_CONFLICT && last->cache)
        cache_drop(last->cache, setup->user, last->cache_key);
    if (!result->reply) {
        g_autofree char *why =
            g_strconcat("no solver answered this command: ", result->check.reason, NULL);
        reply_error(session, why);
        return;
    }
    if (is_owed(session) && !smt_reply_is_failure(result->reply))
        last->source = result->source;
    reply(session, result->reply, true);
}

static void acknowledge(struct session *session)
{
    session->events->text(session->owner, "success\n", strlen("success\n"), false);
}

bool asking_consent(struct session *session)
{
    if (session->field->lineup.candidates->len)
        return begin_heat(session, (struct heat){0}, living_incumbent(session));
    acknowledge(session); /* the next check will say why nobody can take it */
    return false;
}

static void conclude_consent(struct session *session, const struct result *result)
{
    if (result->check.verdict != VERDICT_ERROR) {
        acknowledge(session);
        return;
    }
    smt_stack_retract(&session->state->stack);
    smt_stack_poison(&session->state->stack, result->check.reason);
    asking_refuse(session, result->check.reason);
}

void asking_conclude(struct session *session, struct result *result)
{
    /* One that gave up does not displace a winner that is still there. */
    if (result->source &&
        (session->need != SMT_NEEDS_CHECK || result->agreed || !living_incumbent(session)))
        session->incumbent = result->source;
    if (session->need == SMT_NEEDS_CHECK)
        conclude_check(session, result);
    else if (session->need == SMT_NEEDS_QUERY)
        conclude_query(session, result);
    else
        conclude_consent(session, result);
}
