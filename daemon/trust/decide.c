#include "trust/decide.h"

#include "smt/solver_reader.h"
#include "trust/quarantine.h"

/* How a solver stands with the unclaimed options that it has refused. One that no solver accepts
 * means nothing; one that another accepts may change the meaning. */
enum standing { CLEAR, WAITING, OUTVOTED };

static const struct attempt *at(const GPtrArray *attempts, size_t index)
{
    return attempts->pdata[index];
}

static enum verdict verdict_of(const struct attempt *attempt)
{
    return run_status_verdict(attempt->answer.status);
}

static const struct solver *program_of(const struct attempt *attempt)
{
    return attempt->configuration->solver;
}

static enum standing standing_of(const struct attempt *attempt, const GPtrArray *attempts,
                                 const char **name)
{
    if (!attempt->context->state)
        return CLEAR;
    const GPtrArray *options = attempt->context->state->options.all;
    enum standing standing = CLEAR;
    for (size_t k = 0; k < options->len; k++) {
        const struct smt_option *option = options->pdata[k];
        for (size_t i = 0; option->command && option->stances[program_of(attempt)->index].refused &&
                           i < attempts->len;
             i++) {
            struct smt_stance other = option->stances[program_of(at(attempts, i))->index];
            enum standing now = other.accepted                           ? OUTVOTED
                                : other.refused || at(attempts, i)->over ? CLEAR
                                                                         : WAITING;
            if (now > standing && name)
                *name = option->name;
            standing = MAX(standing, now);
        }
    }
    return standing;
}

static bool has_verdict(const struct attempt *attempt, const GPtrArray *attempts)
{
    return verdict_is_decided(verdict_of(attempt)) && standing_of(attempt, attempts, NULL) == CLEAR;
}

bool judge_trusts(const struct attempt *attempt, const GPtrArray *attempts)
{
    return has_verdict(attempt, attempts) && !attempt_distrust(attempt);
}

/* Two SMT solvers are unlikely to share a bug. Two verifiers may well share a blind spot. */
static bool can_second(const struct attempt *attempt, const GPtrArray *attempts)
{
    return attempt->context->round.goal ? judge_trusts(attempt, attempts)
                                        : has_verdict(attempt, attempts);
}

/* Two programs that may have the verdict from the same faulty library are one opinion. */
static bool are_independent(const struct attempt *one, const struct attempt *other)
{
    const char *library = one->candidate->faulty_library[verdict_of(one)];
    return program_of(one) != program_of(other) &&
           !(library && library == other->candidate->faulty_library[verdict_of(other)]);
}

static const struct attempt *seconder(const struct attempt *attempt, const GPtrArray *attempts)
{
    for (size_t i = 0; can_second(attempt, attempts) && i < attempts->len; i++) {
        const struct attempt *other = at(attempts, i);
        if (verdict_of(other) == verdict_of(attempt) && are_independent(attempt, other) &&
            can_second(other, attempts))
            return other;
    }
    return NULL;
}

static bool is_quarantined(const struct attempt *attempt)
{
    const struct race_context *context = attempt->context;
    return quarantine_applies(context->quarantines, program_of(attempt),
                              context->round.eligible->logic);
}

static bool counts_alone(const struct attempt *attempt, const GPtrArray *attempts)
{
    return judge_trusts(attempt, attempts) && !attempt->context->round.cross_check &&
           !is_quarantined(attempt);
}

static const struct attempt *earlier(const struct attempt *one, const struct attempt *other)
{
    return !other || one->over_at_s < other->over_at_s ? one : other;
}

/* A solver that may have the verdict wrong may have the model wrong too. */
static const struct attempt *better_source(const struct attempt *one, const struct attempt *other)
{
    if (other && !attempt_distrust(one) != !attempt_distrust(other))
        return attempt_distrust(one) ? other : one;
    return earlier(one, other);
}

static struct ruling rule_on_check(const GPtrArray *attempts)
{
    const struct attempt *winner = NULL, *gave_up = NULL;
    enum verdict credible = VERDICT_UNKNOWN;
    for (size_t i = 0; i < attempts->len; i++) {
        const struct attempt *attempt = at(attempts, i);
        if (attempt->over && attempt->answer.status == RUN_UNKNOWN)
            gave_up = earlier(attempt, gave_up);
        bool seconded = attempt->over && seconder(attempt, attempts);
        if (!attempt->over || (!seconded && !judge_trusts(attempt, attempts)))
            continue;
        if (credible && verdict_of(attempt) != credible)
            return (struct ruling){.verdict = VERDICT_CONFLICT, .final = true};
        credible = verdict_of(attempt);
        if (seconded || counts_alone(attempt, attempts))
            winner = better_source(attempt, winner);
    }
    /* One that gave up can say why, and may have a candidate model. */
    return winner ? (struct ruling){credible, winner, true} : (struct ruling){.source = gave_up};
}

static struct ruling rule_on_reply(const GPtrArray *attempts)
{
    struct ruling ruling = {0};
    for (size_t i = 0; i < attempts->len; i++) {
        const struct attempt *attempt = at(attempts, i);
        const struct round *round = &attempt->context->round;
        const struct answer *answer = &attempt->answer;
        if (!answer->served || standing_of(attempt, attempts, NULL) == OUTVOTED)
            continue;
        if (answer->status != RUN_CENSORED && answer->status != round->expected) {
            if (!round->step.model_constraints->len && judge_trusts(attempt, attempts) &&
                verdict_is_decided(run_status_verdict(round->expected)))
                return (struct ruling){.verdict = VERDICT_CONFLICT, .final = true};
        } else if (round->must_succeed && smt_reply_is_failure(answer->reply)) {
            ruling.source = ruling.source ? ruling.source : attempt;
        } else if (round->must_succeed && attempt_distrust(attempt)) {
            ruling.source = attempt; /* unless a trusted solver replies in time */
        } else {
            return (struct ruling){.source = attempt, .final = true};
        }
    }
    return ruling;
}

struct ruling judge_rule(const GPtrArray *attempts)
{
    return round_is_check(&at(attempts, 0)->context->round) ? rule_on_check(attempts)
                                                            : rule_on_reply(attempts);
}

/* Once a program has answered, its other configurations could neither second that nor give a reply
 * that it could not. A verifier's may be trusted where that one is not. */
static bool speaks_for_program(const struct attempt *attempt, const GPtrArray *attempts)
{
    if (attempt->context->round.goal)
        return attempt->answer.status == RUN_ERROR || judge_trusts(attempt, attempts);
    return attempt->answer.served && attempt->answer.status != RUN_UNKNOWN;
}

bool judge_needs(const struct attempt *attempt, const GPtrArray *attempts)
{
    if (attempt->over || standing_of(attempt, attempts, NULL) == OUTVOTED ||
        attempt->candidate->futile)
        return false;
    for (size_t i = 0; i < attempts->len; i++) {
        const struct attempt *other = at(attempts, i);
        if (program_of(other) == program_of(attempt) && speaks_for_program(other, attempts))
            return false;
    }
    return true;
}

char *judge_witnesses(const struct attempt *source, const GPtrArray *attempts)
{
    const struct attempt *second =
        counts_alone(source, attempts) ? NULL : seconder(source, attempts);
    return g_strjoin(",", source->configuration->name, second ? second->configuration->name : NULL,
                     NULL);
}

const char *judge_rejection(const GPtrArray *attempts)
{
    /* The solver that read furthest stumbled on the script's fault, not on a gap of its own. */
    const struct answer *furthest = NULL;
    for (size_t i = 0; i < attempts->len; i++) {
        const struct attempt *attempt = at(attempts, i);
        if (attempt->excluded || standing_of(attempt, attempts, NULL) == OUTVOTED)
            continue;
        if (attempt->answer.status != RUN_ERROR)
            return NULL;
        if (!furthest || attempt->answer.rejected_line > furthest->rejected_line)
            furthest = &attempt->answer;
    }
    return furthest ? furthest->detail : NULL;
}

/* A verifier's variants mostly end for the same reason. */
static bool repeats_earlier(const GPtrArray *attempts, size_t index)
{
    const struct attempt *attempt = at(attempts, index);
    for (size_t i = 0; attempt->context->round.goal && i < index; i++) {
        const struct attempt *other = at(attempts, i);
        if (other->begun && program_of(other) == program_of(attempt) &&
            other->answer.status == attempt->answer.status &&
            g_strcmp0(other->answer.detail, attempt->answer.detail) == 0 &&
            g_strcmp0(attempt_distrust(other), attempt_distrust(attempt)) == 0)
            return attempt->answer.detail || attempt_distrust(attempt);
    }
    return false;
}

void judge_explain(const GPtrArray *attempts, GString *out)
{
    for (size_t i = 0; i < attempts->len; i++) {
        const struct attempt *attempt = at(attempts, i);
        if (!attempt->begun && attempt->candidate->futile &&
            (i == 0 || program_of(at(attempts, i - 1)) != program_of(attempt)))
            g_string_append_printf(out, "%s%s: not run (%s)", out->len ? "; " : "",
                                   attempt->configuration->name,
                                   attempt->candidate->distrust[VERDICT_TRUE]);
        if (!attempt->begun || repeats_earlier(attempts, i))
            continue;
        g_string_append_printf(out, "%s%s: %s", out->len ? "; " : "", attempt->configuration->name,
                               run_status_name(attempt->answer.status));
        const char *option = NULL;
        const char *distrust = attempt_distrust(attempt);
        if (standing_of(attempt, attempts, &option) != CLEAR)
            g_string_append_printf(out, " (without the option :%s)", option);
        else if (distrust)
            g_string_append_printf(out, " (not trusted%s: %s)",
                                   attempt->context->round.goal ? "" : " alone", distrust);
        else if (attempt->answer.detail)
            g_string_append_printf(out, " (%s)", attempt->answer.detail);
        else if (attempt->context->round.cross_check && verdict_is_decided(verdict_of(attempt)) &&
                 !seconder(attempt, attempts))
            g_string_append(out, " (no other program agrees)");
        else if (is_quarantined(attempt) && verdict_is_decided(verdict_of(attempt)) &&
                 !seconder(attempt, attempts))
            g_string_append(out, " (it needs a second opinion; see `vselctl conflicts`)");
    }
}
