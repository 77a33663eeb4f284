#include "race/judge.h"

static enum verdict verdict_of(const struct entrant *entrant)
{
    return run_status_verdict(entrant->answer.status);
}

static const struct profile *program_of(const struct entrant *entrant)
{
    return entrant->candidate->solver->profile;
}

static bool counts(const struct entrant *entrant, const struct entrant *entrants, size_t count)
{
    enum verdict verdict = verdict_of(entrant);
    if (!verdict_is_decided(verdict))
        return false;
    for (size_t i = 0; entrant->candidate->distrust[verdict] && i < count; i++)
        if (verdict_of(&entrants[i]) == verdict && program_of(&entrants[i]) != program_of(entrant))
            return true;
    return !entrant->candidate->distrust[verdict];
}

static bool is_whole(const struct entrant *entrant)
{
    return entrant->over && !entrant->answer.lacking;
}

static bool is_better_source(const struct entrant *one, const struct entrant *other)
{
    if (!other || is_whole(one) != is_whole(other))
        return !other || is_whole(one);
    return one->answered_at_s < other->answered_at_s;
}

struct ruling judge_rule(const struct entrant *entrants, size_t count)
{
    struct ruling ruling = {0};
    const struct entrant *gave_up = NULL;
    for (const struct entrant *entrant = entrants; entrant < entrants + count; entrant++) {
        if (entrant->answer.status == RUN_UNKNOWN && is_better_source(entrant, gave_up))
            gave_up = entrant;
        if (!counts(entrant, entrants, count))
            continue;
        if (ruling.source && verdict_of(entrant) != ruling.verdict)
            return (struct ruling){.verdict = VERDICT_CONFLICT, .final = true};
        ruling.verdict = verdict_of(entrant);
        if (is_better_source(entrant, ruling.source))
            ruling.source = entrant;
    }
    ruling.final = ruling.source && is_whole(ruling.source);
    if (!ruling.source)
        ruling.source = gave_up; /* it can say why, and may have a candidate model */
    return ruling;
}

/* Once a program has a verdict, its other configurations could neither confirm that nor answer a
 * follow-up that it could not. */
bool judge_needs(const struct entrant *entrant, const struct entrant *entrants, size_t count)
{
    if (entrant->over)
        return false;
    if (verdict_is_decided(verdict_of(entrant)))
        return true;
    for (size_t i = 0; i < count; i++)
        if (verdict_is_decided(verdict_of(&entrants[i])) &&
            program_of(&entrants[i]) == program_of(entrant))
            return false;
    return true;
}

const char *judge_rejection(const struct entrant *entrants, size_t count)
{
    /* The solver that read furthest stumbled on the script's fault, not on a gap of its own. */
    const struct smt_answer *furthest = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct smt_answer *answer = &entrants[i].answer;
        if (answer->status != RUN_ERROR)
            return NULL;
        if (!furthest || answer->rejected_line > furthest->rejected_line)
            furthest = answer;
    }
    return furthest ? furthest->detail : NULL;
}

void judge_explain(const struct entrant *entrants, size_t count, GString *out)
{
    for (const struct entrant *entrant = entrants; entrant < entrants + count; entrant++) {
        const struct smt_answer *answer = &entrant->answer;
        if (!entrant->over)
            continue;
        g_string_append_printf(out, "%s%s: %s", out->len ? "; " : "",
                               entrant->candidate->solver->name, run_status_name(answer->status));
        const char *distrust = entrant->candidate->distrust[verdict_of(entrant)];
        if (distrust)
            g_string_append_printf(out, " (not trusted alone: %s)", distrust);
        else if (answer->detail)
            g_string_append_printf(out, " (%s)", answer->detail);
    }
}
