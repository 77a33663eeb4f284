/* Answers the commands that ask about a check or a solver, such as get-model. The reply comes from
 * the cache, from the model that vsel has checked, from the winner of the last check, or from a
 * solver that repeats that check because the winner is gone or its reply is not fit to pass on. */
#include "smt/format.h"
#include "smt/info.h"
#include "smt/solver_reader.h"
#include "smt/terms/model_printer.h"
#include "smt/values.h"
#include "solve/entries.h"
#include "solve/session_internal.h"

/* Repeating a check may take this long, and this many times what the winner took. */
#define RESOLVE_S 2.0
#define RESOLVE_FACTOR 10

static void reply_error(struct session *session, const char *why)
{
    g_autofree char *message = g_strdup_printf("line %u: %s", session->state->command->line, why);
    g_autoptr(GString) text = g_string_new(NULL);
    smt_append_error(text, message);
    session->events->text(session->owner, text->str, text->len, session->state->following_up);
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

static double time_to_repeat_s(const struct last_check *last)
{
    return RESOLVE_S + RESOLVE_FACTOR * last->solved_in_s;
}

static void keep_reply(struct session *session, const uint8_t key[KEY_BYTES], const char *said,
                       const struct configuration *source)
{
    const struct solve_setup *setup = &session->setup.solve;
    g_autoptr(Cached__Entry) entry =
        entry_of_reply(setup, session_eligible(session)->logic, source, said);
    cache_put(solve_setup_cache(setup), key, entry);
}

/* Tools ask their solver for its name or version in every session, which is not worth a process.
 * Returns whether the command is such a question, and the cache is on. */
static bool make_identity_key(const struct session *session, uint8_t key[KEY_BYTES])
{
    const struct smt_state *state = session->state;
    const struct solver *solver = state->emulated_solver;
    if (!solver || !session->setup.solve.cache || !smt_info_identity(state->command))
        return false;
    g_autofree char *question =
        g_strjoin("\n", solver->base.name, solver->banner, state->command->text, NULL);
    memset(key, 0, KEY_BYTES);
    cache_extend_key(key, question, strlen(question));
    return true;
}

/* Whether the command is get-value or get-model, and vsel has read `source`'s model. */
static bool has_model_of(const struct session *session, const struct configuration *source)
{
    const struct model_checks *checks = &session->model_checks;
    enum smt_command_kind kind = session->state->command->kind;
    return source && source == checks->source && checks->check_serial == session->last.serial &&
           checks->checker && !session->eligibility->has_dialect && is_owed(session) &&
           (kind == SMT_GET_VALUE || kind == SMT_GET_MODEL);
}

/* A script in one solver's dialect may have set that solver's format too, so it keeps that.
 * `source` is NULL for a reply from the cache or from vsel. */
static void reply(struct session *session, const char *said, const struct configuration *source)
{
    struct last_check *last = &session->last;
    g_autoptr(GString) text = g_string_new(NULL);
    bool constrained =
        smt_format_reply(session->state, last->command, source ? source->solver : NULL, said, text,
                         last->model_constraints);
    if (session->eligibility->has_history) /* they would narrow what an objective ranges over */
        g_string_truncate(last->model_constraints, 0);
    if (session->eligibility->has_dialect && *said)
        g_string_printf(text, "%s\n", said);
    smt_walker_restore_names(&session->state->script->walker, text);

    bool succeeded = is_owed(session) && !smt_reply_is_failure(said);
    last->unconstrained |= succeeded && !constrained;
    if (succeeded && source)
        session->last_winner = last->source = source;
    bool keeps = is_owed(session) && last->is_cached;
    /* Only what a later solver can be held to may come from the cache. */
    if (keeps && source && constrained && succeeded && !last->from_cache)
        keep_reply(session, last->chain, said, source);
    if (keeps && !last->from_cache && has_model_of(session, source))
        session->lookups.model_serial = last->serial;
    if (keeps)
        cache_extend_key(last->chain, said, strlen(said));
    session->events->text(session->owner, text->str, text->len, session->state->following_up);
}

/* A reply that was kept for one caller may not be fit for one who expects another solver. */
static bool reply_from_cache(struct session *session)
{
    struct last_check *last = &session->last;
    uint8_t key[KEY_BYTES]; /* the query, with any definitions since the check */
    smt_state_key(session->state, key);
    cache_extend_key(last->chain, key, sizeof key);
    const struct solve_setup *setup = &session->setup.solve;
    g_autoptr(Cached__Entry) entry =
        last->from_cache ? cache_get(solve_setup_cache(setup), last->chain) : NULL;
    const struct configuration *source = entry ? entry_source(setup, entry) : NULL;
    if (!source || smt_values_fitness(session->state, source->solver, entry->reply) != SMT_FIT)
        return false;
    last->shown_by_solver = true;
    session->model_checks.source = NULL; /* the cached model may be another one */
    reply(session, entry->reply, NULL);
    return true;
}

static bool reply_with_identity(struct session *session)
{
    uint8_t key[KEY_BYTES];
    g_autoptr(Cached__Entry) entry = make_identity_key(session, key)
                                         ? cache_get(solve_setup_cache(&session->setup.solve), key)
                                         : NULL;
    if (entry)
        reply(session, entry->reply, NULL);
    return entry;
}

/* Whether the caller's format has a way of its own for something in the reply. */
static bool is_beyond_format(const struct reply_format *format, const struct model_reply *reply)
{
    return (reply->has_arrays && !g_str_equal(format->arrays, "standard")) ||
           (reply->has_functions && !strstr(format->definition, "{2}"));
}

/* The caller's own solver answers for itself, but may not take the names of its elements back. */
static bool reply_from_model(struct session *session, const struct configuration *source)
{
    const struct smt_state *state = session->state;
    const struct model_checks *checks = &session->model_checks;
    struct last_check *last = &session->last;
    if (!has_model_of(session, source))
        return false;
    bool is_native = source->solver == state->emulated_solver && !last->from_cache;
    if (is_native && !strpbrk(state->command->text, "@!"))
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    struct model_reply printed = {.text = text};
    if (!model_print_reply(checks->checker, state, is_native, &printed) ||
        (is_native && !printed.names_elements) ||
        (printed.guessed && last->shown_by_solver && !printed.names_elements) ||
        is_beyond_format(&state->format, &printed))
        return false;

    /* No assertion can hold another solver to functions or elements. In a stream, a question may
     * follow that only the caller's solver understands, so that solver should show these. And once
     * they are shown beside guesses, not even the winner could answer any more. */
    if (((state->emulated_solver && !state->whole) ||
         (printed.guessed && !(last->from_cache && state->whole))) &&
        !last->unconstrained && (printed.has_functions || printed.has_elements)) {
        g_free(session->follow_up.spare);
        session->follow_up.spare = g_strdup(text->str);
        session->follow_up.spare_source = source;
        return false;
    }
    last->filled_in |= printed.guessed;
    reply(session, text->str, source);
    return true;
}

/* Each solver has words of its own for why it gave up. */
static bool reply_with_reason(struct session *session, bool alive)
{
    const struct smt_state *state = session->state;
    const struct last_check *last = &session->last;
    bool foreign =
        alive && state->emulated_solver && state->emulated_solver != last->source->solver;
    if (alive && !last->timed_out && !foreign)
        return false;
    g_autofree char *said = g_strdup_printf(
        "(:reason-unknown %s)", last->timed_out ? state->format.timeout : state->format.incomplete);
    reply(session, said, NULL);
    return true;
}

/* Tools know this error by these words. */
static void reply_not_available(struct session *session)
{
    const struct smt_command_info *query = &smt_commands[session->state->command->kind];
    g_autofree char *what = g_strdelimit(g_strdup(query->name + strlen("get-")), "-", ' ');
    g_autofree char *why = g_strdup_printf("%s is not available after %s",
                                           query->follows == VERDICT_SAT ? "model" : what,
                                           run_status_name(session->last.status));
    reply_error(session, why);
}

static bool is_about_solver(const struct smt_command *query)
{
    return query->kind == SMT_GET_INFO || query->kind == SMT_GET_OPTION;
}

/* Asks the solvers for a reply that belongs to the last check. If `needs_check`, a solver that has
 * not made that check makes it first. */
static bool ask_about_check(struct session *session, struct round round, bool needs_check,
                            const struct configuration *last_winner)
{
    const struct last_check *last = &session->last;
    round.demands.expected = last->status;
    round.demands.must_succeed = is_owed(session);
    struct smt_step step = {needs_check ? last->command : NULL, last->serial,
                            .query = session->state->command};
    return session_solve(session, (struct goal){.round = round}, step, last_winner);
}

/* The caller's own solver is the one to ask about solvers, since each has keys of its own. */
static bool ask_without_check(struct session *session)
{
    const struct smt_command *query = session->state->command;
    const struct configuration *own = is_about_solver(query) || query->kind == SMT_GET_ASSERTIONS
                                          ? session_callers_configuration(session)
                                          : NULL;
    GPtrArray *only = session->follow_up.only;
    g_ptr_array_set_size(only, 0);
    if (own)
        g_ptr_array_add(only, (void *)own);
    return session_solve(session, (struct goal){.round.only = own ? only : NULL},
                         (struct smt_step){.query = query},
                         own ? own : session_living_winner(session));
}

static bool ask_after_check(struct session *session)
{
    const struct smt_command *query = session->state->command;
    struct last_check *last = &session->last;
    bool owed = is_owed(session);
    bool decided = last->status != RUN_UNKNOWN;
    bool alive =
        !last->from_cache && race_has_alive(pipeline_race(session->pipeline), last->source);
    const struct configuration *own = session_callers_configuration(session);
    if (owed && last->is_cached && reply_from_cache(session))
        return false;
    if (reply_from_model(session, last->source))
        return false;
    alive &= !(owed && last->filled_in); /* the winner may have other values than those shown */
    if (smt_info_asks_reason(query) && !(decided && own) && reply_with_reason(session, alive))
        return false;
    if (!owed && smt_commands[query->kind].follows && (decided || !alive)) {
        reply_not_available(session);
        return false;
    }
    if (own && (is_about_solver(query) || query->kind == SMT_GET_ASSERTIONS) &&
        !(alive && last->source->solver == own->solver))
        return ask_without_check(session);

    if (last->unconstrained && last->status == RUN_SAT && !is_about_solver(query) &&
        !(alive && eligible_set_find(session_eligible(session), last->source, NULL))) {
        reply_error(session, "the solver whose model has been shown cannot answer this, and "
                             "another would have a different model; check again first");
        return false;
    }

    if (owed && last->filled_in) {
        last->serial++; /* so that each solver checks again, under the model constraints */
        last->filled_in = false;
    }

    /* Facts about the solver are not worth solving the query again for. */
    bool needs_check = alive || (decided && !is_about_solver(query));
    struct round round = {.only = last->only};
    if (last->unconstrained && last->status == RUN_SAT && !is_about_solver(query)) {
        g_ptr_array_set_size(session->follow_up.only, 0);
        g_ptr_array_add(session->follow_up.only, (void *)last->source);
        round.only = session->follow_up.only;
    }
    /* A verdict from the cache must not leave its model out of reach under a shorter limit. */
    round.least_s = last->from_cache && owed ? time_to_repeat_s(last) : 0;
    last->from_cache &= !needs_check;
    return ask_about_check(session, round, needs_check, last->source);
}

bool follow_up_ask(struct session *session)
{
    g_ptr_array_set_size(session->follow_up.tried, 0);
    g_clear_pointer(&session->follow_up.spare, g_free);
    if (!session_eligible(session)->candidates->len) {
        g_autofree char *why = g_strconcat("no solver can answer this command",
                                           session_eligible(session)->obstacles, NULL);
        reply_error(session, why);
        return false;
    }
    if (reply_with_identity(session))
        return false;
    if (is_follow_up(session))
        return ask_after_check(session);
    if (!smt_commands[session->state->command->kind].follows)
        return ask_without_check(session);
    reply_error(session, "there has been no verdict since the last change");
    return false;
}

/* All configurations of a solver round and spell values alike. But they simplify differently, so
 * one may evaluate a formula that another has left as it was. */
static void mark_tried(struct session *session, const struct configuration *source,
                       enum smt_fitness fitness)
{
    const struct eligible_set *eligible = session_eligible(session);
    g_ptr_array_add(session->follow_up.tried, (void *)source);
    for (size_t i = 0; fitness != SMT_UNEVALUATED && i < eligible->candidates->len; i++) {
        const struct configuration *configuration = eligible_set_at(eligible, i)->configuration;
        if (configuration->solver == source->solver)
            g_ptr_array_add(session->follow_up.tried, (void *)configuration);
    }
}

/* Lets the candidates that are not tuned and have not been tried be asked next. With `solver`, only
 * that one's. Returns whether all of them are variants. */
static bool choose_untried(struct session *session, const struct solver *solver)
{
    bool all_variants = true;
    const struct eligible_set *eligible = session_eligible(session);
    struct follow_up *follow_up = &session->follow_up;
    g_ptr_array_set_size(follow_up->only, 0);
    for (size_t i = 0; i < eligible->candidates->len; i++) {
        const struct configuration *configuration = eligible_set_at(eligible, i)->configuration;
        if ((!solver || configuration->solver == solver) && !configuration->recipe.count &&
            !g_ptr_array_find(follow_up->tried, configuration, NULL)) {
            g_ptr_array_add(follow_up->only, (void *)configuration);
            all_variants &= configuration != &configuration->solver->base;
        }
    }
    return all_variants;
}

/* Another solver has another model, so it may take over only while constraints hold it to all that
 * the caller has seen. Returns true if one is trying. */
static bool ask_another(struct session *session, const struct round_result *result,
                        enum smt_fitness fitness)
{
    struct follow_up *follow_up = &session->follow_up;
    const struct solver *emulated_solver = session->state->emulated_solver;
    bool callers_own =
        result->source->solver == emulated_solver || session->eligibility->has_dialect;
    if (!follow_up->spare &&
        (fitness == SMT_FOREIGN || (fitness == SMT_UNEVALUATED && callers_own))) {
        follow_up->spare = g_strdup(result->reply);
        follow_up->spare_source = result->source;
    }
    mark_tried(session, result->source, fitness);
    bool long_shot = choose_untried(session, fitness == SMT_FOREIGN ? emulated_solver : NULL);
    if (!follow_up->only->len || session->last.unconstrained)
        return false;
    double limit_s = follow_up->spare || long_shot
                         ? time_to_repeat_s(&session->last)
                         : session->setup.solve.config->settings.horizon_s;
    return ask_about_check(session, (struct round){.only = follow_up->only, .limit_s = limit_s},
                           true, NULL);
}

bool follow_up_conclude(struct session *session, struct round_result *result)
{
    struct last_check *last = &session->last;
    const struct follow_up *follow_up = &session->follow_up;
    if (result->check.runs->len && is_follow_up(session))
        session_report_repeats(session, &result->check);
    bool conflict = result->check.verdict == VERDICT_CONFLICT;

    /* A solver that has repeated the check has a new model. */
    if (!conflict && result->check.runs->len && reply_from_model(session, result->source))
        return false;

    bool succeeded = result->reply && !smt_reply_is_failure(result->reply);
    enum smt_fitness fitness =
        succeeded && is_owed(session)
            ? smt_values_fitness(session->state, result->source->solver, result->reply)
            : SMT_FIT;
    if (succeeded && has_model_of(session, result->source) &&
        result->source->solver != session->state->emulated_solver) {
        g_autofree char *said = result->reply;
        result->reply = model_rename_elements(session->model_checks.checker, session->state, said);
    }
    if (fitness != SMT_FIT && ask_another(session, result, fitness))
        return true;
    uint8_t key[KEY_BYTES];
    if (succeeded && result->source->solver == session->state->emulated_solver &&
        make_identity_key(session, key))
        keep_reply(session, key, result->reply, result->source);
    last->shown_by_solver |= succeeded && is_owed(session);
    if (fitness == SMT_FIT && result->reply && (succeeded || !follow_up->tried->len)) {
        reply(session, result->reply, result->source);
    } else if (follow_up->spare && !conflict) {
        reply(session, follow_up->spare, follow_up->spare_source);
    } else if (follow_up->tried->len && !conflict) {
        reply_error(session, "no solver gave an exact value");
    } else {
        g_autofree char *why =
            g_strconcat("no solver answered this command: ", result->check.reason, NULL);
        reply_error(session, why);
    }
    return false;
}
