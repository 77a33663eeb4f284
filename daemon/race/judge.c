#include "race/judge.h"

#include "race/doubts.h"
#include "smt/dialogue.h"

/* How a solver stands with the unclaimed options that it has refused. One that no solver accepts
 * means nothing; one that another accepts may change the meaning. */
enum standing { CLEAR, WAITING, OUTVOTED };

static const struct entrant *at(const GPtrArray *entrants, size_t index)
{
    return entrants->pdata[index];
}

static enum verdict verdict_of(const struct entrant *entrant)
{
    return run_status_verdict(entrant->answer.status);
}

static const struct profile *program_of(const struct entrant *entrant)
{
    return entrant->solver->profile;
}

static enum standing standing_of(const struct entrant *entrant, const GPtrArray *entrants,
                                 const char **name)
{
    if (!entrant->track->state)
        return CLEAR;
    const GPtrArray *options = entrant->track->state->options.all;
    enum standing standing = CLEAR;
    for (size_t k = 0; k < options->len; k++) {
        const struct smt_option *option = options->pdata[k];
        for (size_t i = 0; option->command && option->stances[program_of(entrant)->index].refused &&
                           i < entrants->len;
             i++) {
            struct smt_stance other = option->stances[program_of(at(entrants, i))->index];
            enum standing now = other.accepted                           ? OUTVOTED
                                : other.refused || at(entrants, i)->over ? CLEAR
                                                                         : WAITING;
            if (now > standing && name)
                *name = option->name;
            standing = MAX(standing, now);
        }
    }
    return standing;
}

static bool has_verdict(const struct entrant *entrant, const GPtrArray *entrants)
{
    return verdict_is_decided(verdict_of(entrant)) && standing_of(entrant, entrants, NULL) == CLEAR;
}

bool judge_trusts(const struct entrant *entrant, const GPtrArray *entrants)
{
    return has_verdict(entrant, entrants) && !entrant_distrust(entrant);
}

/* Two SMT solvers are unlikely to share a bug. Two verifiers may well share a blind spot. */
static bool can_second(const struct entrant *entrant, const GPtrArray *entrants)
{
    return entrant->track->heat.part ? judge_trusts(entrant, entrants)
                                     : has_verdict(entrant, entrants);
}

/* Two programs that may have the verdict from the same faulty library are one opinion. */
static bool are_independent(const struct entrant *one, const struct entrant *other)
{
    const char *library = one->candidate->faulty_library[verdict_of(one)];
    return program_of(one) != program_of(other) &&
           !(library && library == other->candidate->faulty_library[verdict_of(other)]);
}

static const struct entrant *seconder(const struct entrant *entrant, const GPtrArray *entrants)
{
    for (size_t i = 0; can_second(entrant, entrants) && i < entrants->len; i++) {
        const struct entrant *other = at(entrants, i);
        if (verdict_of(other) == verdict_of(entrant) && are_independent(entrant, other) &&
            can_second(other, entrants))
            return other;
    }
    return NULL;
}

static bool is_doubted(const struct entrant *entrant)
{
    const struct track *track = entrant->track;
    return doubts_hold(track->doubts, program_of(entrant), track->heat.lineup->logic);
}

static bool counts_alone(const struct entrant *entrant, const GPtrArray *entrants)
{
    return judge_trusts(entrant, entrants) && !entrant->track->heat.cross_check &&
           !is_doubted(entrant);
}

static const struct entrant *earlier(const struct entrant *one, const struct entrant *other)
{
    return !other || one->over_at_s < other->over_at_s ? one : other;
}

/* A solver that may have the verdict wrong may have the model wrong too. */
static const struct entrant *better_source(const struct entrant *one, const struct entrant *other)
{
    if (other && !entrant_distrust(one) != !entrant_distrust(other))
        return entrant_distrust(one) ? other : one;
    return earlier(one, other);
}

static struct ruling rule_on_check(const GPtrArray *entrants)
{
    const struct entrant *winner = NULL, *gave_up = NULL;
    enum verdict credible = VERDICT_UNKNOWN;
    for (size_t i = 0; i < entrants->len; i++) {
        const struct entrant *entrant = at(entrants, i);
        if (entrant->over && entrant->answer.status == RUN_UNKNOWN)
            gave_up = earlier(entrant, gave_up);
        bool seconded = entrant->over && seconder(entrant, entrants);
        if (!entrant->over || (!seconded && !judge_trusts(entrant, entrants)))
            continue;
        if (credible && verdict_of(entrant) != credible)
            return (struct ruling){.verdict = VERDICT_CONFLICT, .final = true};
        credible = verdict_of(entrant);
        if (seconded || counts_alone(entrant, entrants))
            winner = better_source(entrant, winner);
    }
    /* One that gave up can say why, and may have a candidate model. */
    return winner ? (struct ruling){credible, winner, true} : (struct ruling){.source = gave_up};
}

static struct ruling rule_on_reply(const GPtrArray *entrants)
{
    struct ruling ruling = {0};
    for (size_t i = 0; i < entrants->len; i++) {
        const struct entrant *entrant = at(entrants, i);
        const struct heat *heat = &entrant->track->heat;
        const struct answer *answer = &entrant->answer;
        if (!answer->served || standing_of(entrant, entrants, NULL) == OUTVOTED)
            continue;
        if (answer->status != RUN_CENSORED && answer->status != heat->expected) {
            if (!heat->step.pins->len && judge_trusts(entrant, entrants) &&
                verdict_is_decided(run_status_verdict(heat->expected)))
                return (struct ruling){.verdict = VERDICT_CONFLICT, .final = true};
        } else if (heat->must_succeed && smt_reply_is_failure(answer->reply)) {
            ruling.source = ruling.source ? ruling.source : entrant;
        } else if (heat->must_succeed && entrant_distrust(entrant)) {
            ruling.source = entrant; /* unless a trusted solver replies in time */
        } else {
            return (struct ruling){.source = entrant, .final = true};
        }
    }
    return ruling;
}

struct ruling judge_rule(const GPtrArray *entrants)
{
    return heat_is_check(&at(entrants, 0)->track->heat) ? rule_on_check(entrants)
                                                        : rule_on_reply(entrants);
}

/* Once a program has answered, its other configurations could neither second that nor give a reply
 * that it could not. A verifier's may be trusted where that one is not. */
static bool speaks_for_program(const struct entrant *entrant, const GPtrArray *entrants)
{
    if (entrant->track->heat.part)
        return entrant->answer.status == RUN_ERROR || judge_trusts(entrant, entrants);
    return entrant->answer.served && entrant->answer.status != RUN_UNKNOWN;
}

bool judge_needs(const struct entrant *entrant, const GPtrArray *entrants)
{
    if (entrant->over || standing_of(entrant, entrants, NULL) == OUTVOTED ||
        entrant->candidate->futile)
        return false;
    for (size_t i = 0; i < entrants->len; i++) {
        const struct entrant *other = at(entrants, i);
        if (program_of(other) == program_of(entrant) && speaks_for_program(other, entrants))
            return false;
    }
    return true;
}

char *judge_witnesses(const struct entrant *source, const GPtrArray *entrants)
{
    const struct entrant *second =
        counts_alone(source, entrants) ? NULL : seconder(source, entrants);
    return g_strjoin(",", source->solver->name, second ? second->solver->name : NULL, NULL);
}

const char *judge_rejection(const GPtrArray *entrants)
{
    /* The solver that read furthest stumbled on the script's fault, not on a gap of its own. */
    const struct answer *furthest = NULL;
    for (size_t i = 0; i < entrants->len; i++) {
        const struct entrant *entrant = at(entrants, i);
        if (entrant->excluded || standing_of(entrant, entrants, NULL) == OUTVOTED)
            continue;
        if (entrant->answer.status != RUN_ERROR)
            return NULL;
        if (!furthest || entrant->answer.rejected_line > furthest->rejected_line)
            furthest = &entrant->answer;
    }
    return furthest ? furthest->detail : NULL;
}

/* A verifier's variants mostly end for the same reason. */
static bool repeats_earlier(const GPtrArray *entrants, size_t index)
{
    const struct entrant *entrant = at(entrants, index);
    for (size_t i = 0; entrant->track->heat.part && i < index; i++) {
        const struct entrant *other = at(entrants, i);
        if (other->begun && program_of(other) == program_of(entrant) &&
            other->answer.status == entrant->answer.status &&
            g_strcmp0(other->answer.detail, entrant->answer.detail) == 0 &&
            g_strcmp0(entrant_distrust(other), entrant_distrust(entrant)) == 0)
            return entrant->answer.detail || entrant_distrust(entrant);
    }
    return false;
}

void judge_explain(const GPtrArray *entrants, GString *out)
{
    for (size_t i = 0; i < entrants->len; i++) {
        const struct entrant *entrant = at(entrants, i);
        if (!entrant->begun && entrant->candidate->futile &&
            (i == 0 || program_of(at(entrants, i - 1)) != program_of(entrant)))
            g_string_append_printf(out, "%s%s: not run (%s)", out->len ? "; " : "",
                                   entrant->solver->name,
                                   entrant->candidate->distrust[VERDICT_TRUE]);
        if (!entrant->begun || repeats_earlier(entrants, i))
            continue;
        g_string_append_printf(out, "%s%s: %s", out->len ? "; " : "", entrant->solver->name,
                               run_status_name(entrant->answer.status));
        const char *option = NULL;
        const char *distrust = entrant_distrust(entrant);
        if (standing_of(entrant, entrants, &option) != CLEAR)
            g_string_append_printf(out, " (without the option :%s)", option);
        else if (distrust)
            g_string_append_printf(out, " (not trusted%s: %s)",
                                   entrant->track->heat.part ? "" : " alone", distrust);
        else if (entrant->answer.detail)
            g_string_append_printf(out, " (%s)", entrant->answer.detail);
        else if (entrant->track->heat.cross_check && verdict_is_decided(verdict_of(entrant)) &&
                 !seconder(entrant, entrants))
            g_string_append(out, " (no other program agrees)");
        else if (is_doubted(entrant) && verdict_is_decided(verdict_of(entrant)) &&
                 !seconder(entrant, entrants))
            g_string_append(out, " (it needs a second opinion; see `vselctl conflicts`)");
    }
}
