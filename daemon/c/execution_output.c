#include "c/execution_output.h"

#include "c/constructs.h"
#include "c/evidence.h"

enum { MAX_REPORT_BYTES = 64 * 1024 };

unsigned c_goal_wanted_endings(const struct c_goal *goal)
{
    unsigned endings =
        goal->property == PROPERTY_TERMINATION ? 1U << C_ENDING_NONE : 1U << C_ENDING_VIOLATION;
    if (c_goal_has(goal, "checks_memory"))
        endings |= 1U << C_ENDING_ACCESS;
    if (c_goal_has(goal, "checks_overflow"))
        endings |= 1U << C_ENDING_OVERFLOW;
    return endings | (c_goal_is_strict(goal) ? 1U << C_ENDING_UNDEFINED : 0);
}

/* The first frame that is in the program, or NULL. */
static char *place_in_report(const char *report)
{
    g_autoptr(GRegex) frame =
        g_regex_new("(?m)^ +#\\d+ .*[ /](([^ /:]+):\\d+)\\b", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (bool more = g_regex_match(frame, report, 0, &match); more;
         more = g_match_info_next(match, NULL)) {
        g_autofree char *file = g_match_info_fetch(match, 2);
        if (c_source_is_alias(file))
            return g_match_info_fetch(match, 1);
    }
    return NULL;
}

static char *site_place(const struct c_task *task, const char *number)
{
    const struct c_site *site = c_site_at(&task->sites, g_ascii_strtoull(number, NULL, 10));
    GString *place = g_string_new(NULL);
    if (site)
        c_site_append_place(site, place);
    return g_string_free(place, FALSE);
}

void c_execution_read(struct c_execution *execution, const struct c_task *task, const char *output)
{
    *execution = (struct c_execution){.is_exact = true};
    g_autofree char *copy = g_strdup(output), *place = NULL;
    g_autoptr(GString) run = g_string_new("\n");
    const char *fault = NULL;
    char *rest = copy;
    for (bool ended = false; !ended && rest;) {
        char *value = strsep(&rest, "\n");
        const char *word = strsep(&value, " ");
        if (g_str_equal(word, "inexact"))
            execution->is_exact = false;
        else if (g_str_equal(word, "more") || g_str_equal(word, "repeat"))
            g_string_append_printf(run, "%s\n", word);
        if (!value)
            continue;
        if (g_str_equal(word, "input") && strchr(value, ' ')) {
            c_evidence_add_input(run, c_site_at(&task->sites, g_ascii_strtoull(value, NULL, 10)),
                                 strchr(value, ' ') + 1);
        } else if (g_str_equal(word, "step") || g_str_equal(word, "place")) {
            g_free(place); /* the last step stands in for a place that is not known */
            place = *word == 's' ? site_place(task, value) : g_strdup(value);
            c_evidence_add_step(run, place);
        } else if (g_str_equal(word, "fault")) {
            fault = value;
        } else if ((ended = g_str_equal(word, "end"))) {
            uint64_t ending = g_ascii_strtoull(value, NULL, 10);
            execution->ending = ending < C_ENDING_COUNT ? (enum c_ending)ending : C_ENDING_UNCLEAR;
        }
    }
    execution->report = rest && *rest ? g_strstrip(g_strndup(rest, MAX_REPORT_BYTES)) : NULL;
    g_autofree char *frame = execution->report ? place_in_report(execution->report) : NULL;
    if (frame)
        c_evidence_add_step(run, frame);
    GString *evidence = c_evidence_new(frame ? frame : place, fault);
    execution->evidence = g_string_free(g_string_append(evidence, run->str + 1), FALSE);
}

void c_execution_done(struct c_execution *execution)
{
    g_free(execution->evidence);
    g_free(execution->report);
}

char *c_execution_failure(const char *output)
{
    const char *cause = strstr(output, "undefined reference");
    cause = cause ? cause : output;
    return g_strdup_printf("the program could not be run%s%.*s", *cause ? ": " : "",
                           (int)MIN(strcspn(cause, "\n"), 300), cause);
}

/* A verifier leaves out the values that do not matter. Where a site has several, the others may
 * then be given to the wrong calls. */
static bool repeats_a_site(const char *inputs)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (const char *line = inputs; *line; line += strcspn(line, "\n") + 1)
        if (!g_hash_table_add(seen, GUINT_TO_POINTER((guint)g_ascii_strtoull(line, NULL, 10))))
            return true;
    return false;
}

bool c_execution_contradicts(const struct c_execution *execution, const struct c_goal *goal,
                             const char *inputs)
{
    static const char *const open_ends[] = {C_STATEFUL_CALLS,  C_UNSET_MEMORY,
                                            C_UNORDERED_CALLS, C_INLINE_ASSEMBLY,
                                            "heap_calls",      "alloca()",
                                            "printf()",        "puts()",
                                            "putchar()",       "library_pointer_calls",
                                            "pointer_casts",   "union_accesses",
                                            "float_operations"};
    if (execution->ending != C_ENDING_NORMAL || !execution->is_exact || repeats_a_site(inputs))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(open_ends); i++)
        if (c_goal_has(goal, open_ends[i]))
            return false;
    return goal->task->source.entry_takes_nothing ||
           !g_str_equal(goal->task->question.entry, "main");
}
