#include "smt/option.h"

/* vsel acknowledges commands itself, owns the channels, and turns on what follow-ups need. */
static const char *own_patterns[] = {
    "print-success",
    "*-output-channel",
    "verbosity",
    "interactive-mode",
    "produce-@(models|assignments|unsat-cores|unsat-assumptions|proofs|assertions)",
};

static size_t match(const struct texts *patterns, const char *name)
{
    g_autofree char *dashed = g_strdelimit(g_strdup(name), "_", '-');
    g_autofree char *scored = g_strdelimit(g_strdup(name), "-", '_');
    size_t with_dashes = patterns_match(patterns, dashed, NULL);
    size_t with_scores = patterns_match(patterns, scored, NULL);
    return MAX(with_dashes, with_scores);
}

enum smt_option_class smt_option_claim(const struct profile *profile, const char *name)
{
    if (match(&profile->ignored_options, name))
        return SMT_OPTION_IGNORED;
    if (match(&profile->limit_options, name))
        return SMT_OPTION_LIMIT;
    size_t tuning = match(&profile->tuning_options, name);
    size_t meaning = match(&profile->meaning_options, name);
    if (meaning && meaning >= tuning)
        return SMT_OPTION_MEANING;
    return tuning ? SMT_OPTION_TUNING : SMT_OPTION_UNCLAIMED;
}

enum smt_option_class smt_option_classify(const struct config *config, const char *name)
{
    if (match(&(struct texts){own_patterns, G_N_ELEMENTS(own_patterns)}, name))
        return SMT_OPTION_IGNORED;
    enum smt_option_class class = SMT_OPTION_UNCLAIMED;
    for (size_t i = 0; i < config->profiles->len; i++) {
        enum smt_option_class claim = smt_option_claim(config->profiles->pdata[i], name);
        class = MAX(class, claim);
    }
    return class;
}
