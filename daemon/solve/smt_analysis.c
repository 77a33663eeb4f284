#include "solve/smt_analysis.h"

#include "base/clock.h"

#include <errno.h>

static void look(const struct smt_state *state, struct smt_analysis *analysis)
{
    analysis->features = smt_features(&state->script->walker.counts);
    smt_state_logic(state, analysis->logic);
    smt_state_key(state, analysis->key);
    analysis->limit_s = smt_options_limit_s(&state->options);
    analysis->refusal = g_strdup(state->stack.scope_error);
}

int smt_analysis(struct smt_script *script, const struct config *config,
                 const struct portfolio *portfolio, unsigned extra, struct smt_analysis *analysis,
                 struct error *error)
{
    double started_s = clock_now_s();
    *analysis = (struct smt_analysis){.bytes = script->text->len};
    struct smt_state *state = smt_state_new(script, config,
                                            extra & SMT_ANALYSIS_GRAPH ? SMT_KEEP_TEXT
                                            : extra & SMT_ANALYSIS_KEY ? SMT_KEEP_HASH
                                                                       : SMT_KEEP_COUNTS);
    g_autoptr(GString) replies = g_string_new(NULL);
    for (enum smt_need need = SMT_NEEDS_INPUT; need != SMT_FINISHED;) {
        need = smt_state_advance(state, &(size_t){SIZE_MAX}, g_string_truncate(replies, 0));
        if (!analysis->features && (need == SMT_NEEDS_CHECK || need == SMT_FINISHED)) {
            look(state, analysis);
            if (extra & SMT_ANALYSIS_ELIGIBILITY)
                analysis->eligibility =
                    smt_eligibility_for(state, analysis->features, portfolio, NULL);
            analysis->features_s = clock_now_s() - started_s;
            if (extra & SMT_ANALYSIS_GRAPH)
                analysis->graph = graph_of_state(state, &analysis->graph_s);
        }
    }
    int r = script->fault ? error_set(error, -EINVAL, "%s", script->fault) : 0;
    smt_state_free(state);
    return r;
}

void smt_analysis_done(struct smt_analysis *analysis)
{
    g_free(analysis->features);
    g_free(analysis->refusal);
    graph_free(analysis->graph);
    g_clear_pointer(&analysis->eligibility, smt_eligibility_unref);
}
