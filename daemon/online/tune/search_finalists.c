/* Which configurations of a search may serve, and for which verdicts. */
#include "online/tune/search_internal.h"

#define OFTEN 0.15 /* of the goals */

static bool wins_often(const struct search *search, const struct contender *contender)
{
    size_t wins = 0, solved = 0;
    for (size_t goal = 0; goal < search->count; goal++) {
        wins += search->goals[goal].given.winner == contender->configuration;
        solved += search->goals[goal].given.winner != NULL;
    }
    return wins && (double)wins >= OFTEN * (double)solved;
}

void search_settle(struct search *search)
{
    GPtrArray *finalists = g_ptr_array_copy(search->kept, NULL, NULL);
    for (size_t i = 0; i < search->contenders->len; i++) {
        struct contender *contender = search->contenders->pdata[i];
        if (wins_often(search, contender) && !g_ptr_array_find(finalists, contender, NULL))
            g_ptr_array_insert(finalists, MIN(1, (int)finalists->len), contender);
    }
    search->finalists = finalists;
    search_rank(search);
}

/* How many of its proofs a configuration with none of its choices has given too. */
static unsigned count_agreements(const struct search *search, const struct contender *contender)
{
    unsigned agreements = 0;
    for (size_t goal = 0; contender->cells && goal < search->count; goal++) {
        enum verdict verdict = verdict_of(&contender->cells[goal]);
        const struct search_goal *given = &search->goals[goal].given;
        if (verdict != proof_of(contender))
            continue;
        bool agrees = given->verdict == verdict && given->winner != contender->configuration;
        for (size_t i = 0; !agrees && i < search->contenders->len; i++) {
            const struct contender *other = search->contenders->pdata[i];
            agrees = other->cells && !other->is_rejected &&
                     verdict_of(&other->cells[goal]) == verdict &&
                     !count_shared_choices(other->configuration, contender->configuration);
        }
        agreements += agrees;
    }
    return agreements;
}

/* One that serves already has been admitted before. */
bool search_lacks_record(const struct search *search, const struct contender *contender)
{
    const struct configuration *configuration = contender->configuration;
    for (size_t goal = 0; goal < search->count; goal++)
        if (search->goals[goal].given.winner == configuration)
            return false;
    return configuration->recipe.count && configuration->flags.count &&
           configuration->only != VERDICT_SAT && configuration->only != VERDICT_FALSE &&
           count_agreements(search, contender) < LEAST_AGREEMENTS;
}

/* How often it clearly beats the present portfolio with a sat or a false. */
static unsigned count_refutations(const struct search *search, const struct contender *contender)
{
    unsigned count = 0;
    for (size_t goal = 0; contender->cells && goal < search->count; goal++) {
        enum verdict verdict = verdict_of(&contender->cells[goal]);
        count += (verdict == VERDICT_SAT || verdict == VERDICT_FALSE) &&
                 search_gain(search, search->goals[goal].given.cost_s,
                             search_time_s(search, contender, goal)) > 0;
    }
    return count;
}

static int compare_gains(const void *one, const void *other)
{
    double a = (*(struct contender *const *)one)->gain,
           b = (*(struct contender *const *)other)->gain;
    return (a < b) - (a > b);
}

GArray *search_finalists(struct search *search)
{
    GArray *finalists = g_array_new(FALSE, FALSE, sizeof(struct finalist));
    g_ptr_array_sort(search->finalists, compare_gains);
    for (size_t i = 0; i < search->finalists->len; i++) {
        const struct contender *contender = search->finalists->pdata[i];
        const struct configuration *configuration = contender->configuration;
        struct finalist finalist = {configuration, configuration, contender->wins};
        if (contender->is_rejected || (!contender->wins && !wins_often(search, contender)))
            continue;
        if (search_lacks_record(search, contender)) {
            struct recipe held = configuration->recipe;
            held.only_refutes = true;
            finalist.wins = MIN(finalist.wins, count_refutations(search, contender));
            finalist.configuration = finalist.wins >= search->least_wins
                                         ? search_space_make(configuration->solver, held)
                                         : NULL;
        }
        if (finalist.configuration)
            g_array_append_val(finalists, finalist);
    }
    return finalists;
}
