#include "c/verifier_output.h"

#include "c/evidence.h"
#include "c/trace.h"

enum { MAX_NAMED_FUNCTIONS = 8, MAX_DETAIL = 300, MAX_TRACE_BYTES = 4 * 1024 * 1024 };

struct reading {
    const struct c_goal *goal;
    const struct verifier *verifier;
    const struct property_setup *setup;
    const struct c_output *output;
};

static GPtrArray *find_all(const struct reading *r, enum output_pattern which, const char *text,
                           int group)
{
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    const GRegex *regex = r->verifier->patterns[which].regex;
    g_autoptr(GMatchInfo) match = NULL;
    for (bool more = regex && g_regex_match(regex, text, 0, &match); more;
         more = g_match_info_next(match, NULL)) {
        char *part = g_match_info_fetch(match, group);
        if (part)
            g_ptr_array_add(found, part);
    }
    return found;
}

static bool matches(const struct reading *r, enum output_pattern which, const char *text)
{
    return pattern_matches(&r->verifier->patterns[which], text);
}

/* On one line, cut to fit. */
static char *detail_of(const char *text)
{
    g_autofree char *cut = g_strndup(text, MAX_DETAIL);
    g_autoptr(GRegex) spaces = g_regex_new("\\s+", G_REGEX_RAW, 0, NULL);
    return g_strstrip(g_regex_replace_literal(spaces, cut, -1, 0, " ", 0, NULL));
}

static char *first_detail(const struct reading *r, enum output_pattern which)
{
    g_autoptr(GPtrArray) found = find_all(r, which, r->output->text, 0);
    return found->len ? detail_of(found->pdata[0]) : NULL;
}

static char *name_bodiless(const struct reading *r)
{
    g_autoptr(GPtrArray) names = find_all(r, OUTPUT_BODILESS, r->output->text, 1);
    g_autoptr(GPtrArray) named = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    for (size_t i = 0; i < names->len && named->len < MAX_NAMED_FUNCTIONS; i++)
        if (!patterns_match(&r->verifier->modelled, names->pdata[i], NULL) &&
            !g_ptr_array_find_with_equal_func(named, names->pdata[i], g_str_equal, NULL))
            g_ptr_array_add(named, names->pdata[i]);
    if (!named->len)
        return NULL;
    g_autofree char *list = g_strjoinv(", ", (char **)named->pdata);
    return g_strconcat("no body and no model for ", list, NULL);
}

/* The line in which the pattern matches, from the match on; or NULL. */
static char *line_matching(const struct pattern *pattern, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    int start;
    if (!pattern->regex || !g_regex_match(pattern->regex, text, 0, &match) ||
        !g_match_info_fetch_pos(match, 0, &start, NULL))
        return NULL;
    g_autofree char *line = g_strndup(text + start, strcspn(text + start, "\n"));
    return detail_of(line);
}

/* What is wrong, if the failure violates the goal; or else NULL. It is empty for an assertion. */
static char *find_fault(const struct reading *r, const char *failure)
{
    const char *mark = strstr(failure, r->output->mark);
    if (mark && (!r->setup->violation.text || r->goal->property == PROPERTY_CONTRACTS)) {
        mark += strlen(r->output->mark);
        return *mark == ' ' ? g_strndup(mark + 1, strcspn(mark + 1, "\"\n")) : g_strdup("");
    }
    char *fault = line_matching(&r->setup->violation, failure);
    if (fault && r->goal->property == PROPERTY_ASSERTIONS)
        *fault = '\0';
    return fault || !c_goal_is_strict(r->goal) ? fault
                                               : line_matching(&r->setup->undefined, failure);
}

static char *find_place(const struct reading *r, const char *failure)
{
    g_autoptr(GPtrArray) files = find_all(r, OUTPUT_PLACE, failure, 1);
    g_autoptr(GPtrArray) lines = find_all(r, OUTPUT_PLACE, failure, 2);
    if (!files->len || !lines->len)
        return NULL;
    return g_strdup_printf("%s:%s", (char *)files->pdata[0], (char *)lines->pdata[0]);
}

/* A trace runs from the last start of one to the end of its failure. A long one keeps its end. */
static char *find_trace(const struct reading *r, const char *failure)
{
    const char *text = r->output->text;
    const char *at = strstr(text, failure), *start = at;
    const GRegex *regex = r->verifier->patterns[OUTPUT_TRACE].regex;
    g_autoptr(GMatchInfo) match = NULL;
    for (bool more = regex && g_regex_match_full(regex, text, at - text, 0, 0, &match, NULL); more;
         more = g_match_info_next(match, NULL)) {
        int end = 0;
        g_match_info_fetch_pos(match, 0, NULL, &end);
        start = text + end;
    }
    bool cut = at - start > MAX_TRACE_BYTES;
    start = cut ? at - MAX_TRACE_BYTES : start + strspn(start, "\n");
    GString *trace = g_string_new(cut ? "[the start of the trace is left out]\n" : "");
    g_string_append_len(trace, start, MAX(at - start, 0));
    g_string_append(trace, failure);
    g_string_replace(trace, r->output->mark, "assertion", 0);
    g_strchomp(trace->str);
    return g_string_free(trace, FALSE);
}

static void take_violation(const struct reading *r, const char *failure, struct answer *answer)
{
    g_autofree char *place = find_place(r, failure), *fault = find_fault(r, failure);
    answer->status = RUN_FALSE;
    answer->reply = find_trace(r, failure);
    GString *evidence = c_evidence_new(place, *fault ? fault : NULL);
    c_trace_add_evidence(r->goal->task, r->verifier, answer->reply, evidence);
    answer->evidence = g_string_free(evidence, FALSE);
}

/* Some verifiers run on past a failed check, so a violation counts only beside harmless ones.
 * Returns true if the bound is all that has failed. */
static bool read_failures(const struct reading *r, struct answer *answer)
{
    g_autoptr(GPtrArray) failures = find_all(r, OUTPUT_FAILURE, r->output->text, 0);
    const char *violation = NULL;
    bool only_bound = failures->len;
    for (size_t i = 0; i < failures->len; i++) {
        const char *failure = failures->pdata[i];
        g_autofree char *fault = find_fault(r, failure);
        bool at_bound = !fault && matches(r, OUTPUT_BOUND, failure);
        only_bound = only_bound && at_bound;
        if (fault) {
            violation = violation ? violation : failure;
        } else if (!at_bound && !matches(r, OUTPUT_TOLERATED, failure)) {
            answer->detail = detail_of(failure);
            return false;
        }
    }
    if (violation)
        take_violation(r, violation, answer);
    else if (failures->len)
        answer->detail = detail_of(failures->pdata[0]);
    return only_bound;
}

static bool read_verdict(const struct reading *r, const char *verdict, struct answer *answer)
{
    const struct verifier *verifier = r->verifier;
    int exit_status = r->output->exit_status;
    answer->status = RUN_UNKNOWN;
    answer->served = true;
    if ((answer->detail = name_bodiless(r)))
        return false;
    if (exit_status == (int)verifier->refutation_exit && matches(r, OUTPUT_REFUTATION, verdict))
        return read_failures(r, answer);
    if (!(answer->detail = first_detail(r, OUTPUT_DOUBT)) &&
        exit_status == (int)verifier->proof_exit && matches(r, OUTPUT_PROOF, verdict))
        answer->status = RUN_TRUE;
    return false;
}

static char *last_line(const char *text)
{
    const char *end = text + strlen(text);
    while (end > text && g_ascii_isspace(end[-1]))
        end--;
    const char *start = memrchr(text, '\n', (size_t)(end - text));
    return end > text ? detail_of(start ? start : text) : NULL;
}

bool c_read_output(const struct c_goal *goal, const struct verifier *verifier,
                   const struct c_output *output, struct answer *answer)
{
    struct reading r = {goal, verifier, verifier_setup(verifier, goal->property), output};
    g_autoptr(GPtrArray) verdicts = find_all(&r, OUTPUT_VERDICT, output->text, 0);
    bool usual_exit = output->exit_status == (int)verifier->proof_exit ||
                      output->exit_status == (int)verifier->refutation_exit;
    if (usual_exit && verdicts->len)
        return read_verdict(&r, verdicts->pdata[verdicts->len - 1], answer);
    if ((answer->detail = first_detail(&r, OUTPUT_REJECTION))) {
        answer->status = RUN_ERROR;
    } else {
        answer->status = RUN_CRASH;
        answer->detail = last_line(output->text);
    }
    return false;
}
