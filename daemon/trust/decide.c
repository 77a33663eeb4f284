#include "trust/decide.h"

#include "trust/quarantine.h"
#include "trust/rules.h"

static const struct opinion *end_of(const struct trust_question *question)
{
    return question->opinions + question->eligible->candidates->len;
}

static const struct trust_rules *rules_of(const struct trust_question *question)
{
    return &trust_rules[question->eligible->kind];
}

static enum verdict verdict_of(const struct opinion *opinion)
{
    return run_status_verdict(opinion->answer->status);
}

static const struct solver *solver_of(const struct opinion *opinion)
{
    return opinion->candidate->configuration->solver;
}

/* It may have seen only a part of the input, or looked only at some models. So its failure says
 * nothing. */
static bool is_partial(const struct opinion *opinion)
{
    return opinion->candidate->only;
}

/* Something other than its solver has shown the verdict too. */
static bool is_seconded(const struct opinion *opinion)
{
    return opinion->answer->checked == CHECKED_SECOND_SOLVER ||
           opinion->answer->checked == CHECKED_EXECUTION;
}

/* The known fault that keeps its verdict from counting alone, or NULL. */
static const char *distrust_of(const struct opinion *opinion)
{
    if (is_seconded(opinion))
        return NULL;
    return opinion->answer->distrust ? opinion->answer->distrust
                                     : opinion->candidate->distrust[verdict_of(opinion)];
}

static bool has_verdict(const struct opinion *opinion)
{
    return verdict_is_decided(verdict_of(opinion)) && opinion->options == OPTIONS_SUPPORTED;
}

bool trust_is_trusted(const struct opinion *opinion)
{
    return has_verdict(opinion) && !distrust_of(opinion);
}

static bool can_confirm(const struct trust_question *question, const struct opinion *opinion)
{
    return rules_of(question)->pairs_count ? has_verdict(opinion) : trust_is_trusted(opinion);
}

/* Two solvers that may have their verdict from the same faulty library are not independent. */
static bool are_independent(const struct opinion *one, const struct opinion *other)
{
    const char *library = one->candidate->faulty_library[verdict_of(one)];
    return solver_of(one) != solver_of(other) &&
           !(library && library == other->candidate->faulty_library[verdict_of(other)]);
}

static const struct opinion *find_confirmer(const struct trust_question *question,
                                            const struct opinion *opinion)
{
    if (!can_confirm(question, opinion))
        return NULL;
    for (const struct opinion *other = question->opinions; other < end_of(question); other++) {
        if (verdict_of(other) == verdict_of(opinion) && are_independent(opinion, other) &&
            can_confirm(question, other))
            return other;
    }
    return NULL;
}

static bool is_quarantined(const struct trust_question *question, const struct opinion *opinion)
{
    return quarantine_applies(question->quarantines, solver_of(opinion), question->eligible->logic);
}

static bool counts_alone(const struct trust_question *question, const struct opinion *opinion)
{
    return trust_is_trusted(opinion) && !question->demands.cross_check &&
           (is_seconded(opinion) || !is_quarantined(question, opinion));
}

static const struct opinion *earlier(const struct opinion *one, const struct opinion *other)
{
    return !other || one->final_at_s < other->final_at_s ? one : other;
}

/* A solver that may have the verdict wrong may have the model wrong too. */
static const struct opinion *better_source(const struct opinion *one, const struct opinion *other)
{
    if (other && !distrust_of(one) != !distrust_of(other))
        return distrust_of(one) ? other : one;
    return earlier(one, other);
}

static struct trust_decision decide_verdict(const struct trust_question *question)
{
    const struct opinion *winner = NULL, *gave_up = NULL;
    enum verdict credible = VERDICT_UNKNOWN;
    for (const struct opinion *opinion = question->opinions; opinion < end_of(question);
         opinion++) {
        if (opinion->stage != OPINION_FINAL)
            continue;
        if (opinion->answer->status == RUN_UNKNOWN && !is_partial(opinion))
            gave_up = earlier(opinion, gave_up);
        bool confirmed = find_confirmer(question, opinion);
        if (confirmed || trust_is_trusted(opinion))
            credible = verdict_join(credible, verdict_of(opinion));
        if (confirmed || counts_alone(question, opinion))
            winner = better_source(opinion, winner);
    }
    if (credible == VERDICT_CONFLICT)
        return (struct trust_decision){VERDICT_CONFLICT, .final = true};
    if (!winner) /* a solver that gave up can say why, and may have a candidate model */
        return (struct trust_decision){.source = gave_up};
    return (struct trust_decision){
        credible, winner, counts_alone(question, winner) ? NULL : find_confirmer(question, winner),
        .final = true};
}

/* The first good reply is final. */
static struct trust_decision decide_reply(const struct trust_question *question)
{
    const struct trust_demands *demands = &question->demands;
    struct trust_decision decision = {0};
    for (const struct opinion *opinion = question->opinions; opinion < end_of(question);
         opinion++) {
        const struct answer *answer = opinion->answer;
        if (!answer->served || opinion->options == OPTIONS_MISSED)
            continue;
        if (answer->status != RUN_CENSORED && answer->status != demands->expected) {
            enum verdict both =
                verdict_join(verdict_of(opinion), run_status_verdict(demands->expected));
            if (both == VERDICT_CONFLICT && !demands->constrained && trust_is_trusted(opinion))
                return (struct trust_decision){VERDICT_CONFLICT, .final = true};
        } else if (demands->must_succeed && answer->reply_failed) {
            decision.source = decision.source ? decision.source : opinion;
        } else if (demands->must_succeed && distrust_of(opinion)) {
            decision.source = opinion; /* unless a trusted solver replies in time */
        } else {
            return (struct trust_decision){.source = opinion, .final = true};
        }
    }
    return decision;
}

struct trust_decision trust_decide(const struct trust_question *question)
{
    return question->demands.is_check ? decide_verdict(question) : decide_reply(question);
}

/* Once a solver has answered, its other configurations can neither confirm that answer nor give a
 * reply that it could not. But where a distrusted verdict is worth nothing, another configuration
 * may give one that is trusted. */
static bool speaks_for_solver(const struct trust_question *question, const struct opinion *opinion)
{
    const struct answer *answer = opinion->answer;
    if (answer->status == RUN_ERROR && opinion->candidate->configuration->recipe.count)
        return false; /* its flags may be at fault */
    if (rules_of(question)->pairs_count)
        return answer->served && answer->status != RUN_UNKNOWN;
    return answer->status == RUN_ERROR || trust_is_trusted(opinion);
}

/* There may be many tuned configurations, and they read an input as their solver does. */
static bool would_reject_too(const struct trust_question *question, const struct opinion *opinion)
{
    if (!opinion->candidate->configuration->recipe.count || opinion->stage != OPINION_AWAITED)
        return false;
    const struct opinion *plain = question->opinions;
    while (plain < opinion && plain->candidate->configuration != &solver_of(opinion)->base)
        plain++;
    return plain->stage == OPINION_FINAL && plain->answer->status == RUN_ERROR;
}

void trust_mark_needed(const struct trust_question *question, bool *needed)
{
    g_autoptr(GPtrArray) have_spoken = g_ptr_array_new();
    for (const struct opinion *opinion = question->opinions; opinion < end_of(question);
         opinion++) {
        if (speaks_for_solver(question, opinion))
            g_ptr_array_add(have_spoken, (void *)solver_of(opinion));
    }
    for (const struct opinion *opinion = question->opinions; opinion < end_of(question);
         opinion++) {
        *needed++ = !opinion_is_closed(opinion) && opinion->options != OPTIONS_MISSED &&
                    !opinion->candidate->futile && !would_reject_too(question, opinion) &&
                    !g_ptr_array_find(have_spoken, solver_of(opinion), NULL);
    }
}

const char *trust_rejection(const struct trust_question *question)
{
    /* The solver that read furthest stumbled on the input's fault, not on a gap of its own. */
    const struct answer *furthest = NULL;
    for (const struct opinion *opinion = question->opinions; opinion < end_of(question);
         opinion++) {
        if (opinion->stage == OPINION_EXCLUDED || opinion->options == OPTIONS_MISSED ||
            is_partial(opinion) || would_reject_too(question, opinion))
            continue;
        if (opinion->answer->status != RUN_ERROR || !rules_of(question)->rejection_is_error)
            return NULL;
        if (!furthest || opinion->answer->rejected_line > furthest->rejected_line)
            furthest = opinion->answer;
    }
    return furthest ? furthest->detail : NULL;
}

/* A solver's configurations often end for the same reason, which is then given once. */
static bool repeats_earlier(const struct trust_question *question, const struct opinion *opinion)
{
    const struct answer *answer = opinion->answer;
    if (!answer->detail && !distrust_of(opinion))
        return false;
    for (const struct opinion *other = question->opinions; other < opinion; other++)
        if (opinion_is_started(other) && solver_of(other) == solver_of(opinion) &&
            other->answer->status == answer->status &&
            g_strcmp0(other->answer->detail, answer->detail) == 0 &&
            g_strcmp0(distrust_of(other), distrust_of(opinion)) == 0)
            return true;
    return false;
}

static void explain_run(const struct trust_question *question, const struct opinion *opinion,
                        GString *out)
{
    bool unconfirmed =
        verdict_is_decided(verdict_of(opinion)) && !find_confirmer(question, opinion);
    g_string_append(out, run_status_name(opinion->answer->status));
    if (opinion->options != OPTIONS_SUPPORTED)
        g_string_append_printf(out, " (without the option :%s)", opinion->refused_option);
    else if (distrust_of(opinion))
        g_string_append_printf(out, " (not trusted%s: %s)",
                               rules_of(question)->pairs_count ? " alone" : "",
                               distrust_of(opinion));
    else if (opinion->answer->detail)
        g_string_append_printf(out, " (%s)", opinion->answer->detail);
    else if (unconfirmed && question->demands.cross_check)
        g_string_append(out, " (no other solver agrees)");
    else if (unconfirmed && is_quarantined(question, opinion))
        g_string_append(out,
                        " (in quarantine, so another solver must agree; see `vselctl conflicts`)");
}

void trust_explain(const struct trust_question *question, GString *out)
{
    for (const struct opinion *opinion = question->opinions; opinion < end_of(question);
         opinion++) {
        const struct candidate *candidate = opinion->candidate;
        bool started = opinion_is_started(opinion);
        bool first_of_solver =
            opinion == question->opinions || solver_of(opinion - 1) != solver_of(opinion);
        if (started ? repeats_earlier(question, opinion) : !candidate->futile || !first_of_solver)
            continue;
        g_string_append_printf(out, "%s%s: ", out->len ? "; " : "", candidate->configuration->name);
        if (started)
            explain_run(question, opinion, out);
        else
            g_string_append_printf(out, "not run (%s)", candidate->distrust[VERDICT_TRUE]);
    }
}
