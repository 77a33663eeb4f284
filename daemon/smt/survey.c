#include "smt/survey.h"

#include "base/clock.h"

#include <errno.h>

static void look(const struct smt_state *state, struct smt_survey *survey)
{
    survey->features = smt_features(&state->script->walker.tally);
    smt_state_logic(state, survey->logic);
    smt_state_key(state, survey->key);
    survey->limit_s = smt_options_limit_s(&state->options);
    survey->refusal = g_strdup(state->stack.poison);
}

int smt_survey(struct smt_script *script, const struct config *config, const struct roster *roster,
               unsigned extra, struct smt_survey *survey, struct error *error)
{
    double started_s = clock_now_s();
    *survey = (struct smt_survey){.bytes = script->text->len};
    struct smt_state *state = smt_state_new(script, config,
                                            extra & SMT_SURVEY_GRAPH ? SMT_KEEP_TEXT
                                            : extra & SMT_SURVEY_KEY ? SMT_KEEP_HASH
                                                                     : SMT_KEEP_TALLY);
    g_autoptr(GString) replies = g_string_new(NULL);
    for (enum smt_need need = SMT_NEEDS_INPUT; need != SMT_FINISHED;) {
        need = smt_state_advance(state, &(size_t){SIZE_MAX}, g_string_truncate(replies, 0));
        if (!survey->features && (need == SMT_NEEDS_CHECK || need == SMT_FINISHED)) {
            look(state, survey);
            if (extra & SMT_SURVEY_FIELD)
                survey->field = smt_field_for(state, survey->features, roster, NULL);
            survey->features_s = clock_now_s() - started_s;
            if (extra & SMT_SURVEY_GRAPH)
                survey->graph = graph_of_state(state, &survey->graph_s);
        }
    }
    int r = script->fault ? error_set(error, -EINVAL, "%s", script->fault) : 0;
    smt_state_free(state);
    return r;
}

void smt_survey_done(struct smt_survey *survey)
{
    g_free(survey->features);
    g_free(survey->refusal);
    graph_free(survey->graph);
    g_clear_pointer(&survey->field, smt_field_unref);
}
