#include "client/ctl/reason.h"

#include "base/outcome.h"
#include "client/ctl/print.h"

enum { MAX_HEADLINE_BYTES = 60 };

#define SEPARATOR "; "
#define NOT_RUN "not run"

/* One item of a reason. An item about a run reads "NAME: STATUS" or "NAME: STATUS (NOTE)". */
struct item {
    char *text;
    GString *names;      /* of the configurations that ended in this way; NULL if it is no run */
    char *status, *note; /* the note may be empty */
};

static void item_free(void *data)
{
    struct item *item = data;
    if (item->names)
        g_string_free(item->names, TRUE);
    g_free(item->text);
    g_free(item->status);
    g_free(item->note);
    g_free(item);
}

static struct item *item_new(const char *text, size_t length)
{
    struct item *item = g_new0(struct item, 1);
    item->text = g_strndup(text, length);
    g_auto(GStrv) parts =
        g_regex_split_simple("\\A([^\\s:]+): (" NOT_RUN "|[a-z-]+)(?| \\((.*)\\)|())\\z",
                             item->text, G_REGEX_RAW | G_REGEX_DOTALL, 0);
    if (g_strv_length(parts) > 2 &&
        (g_str_equal(parts[2], NOT_RUN) || run_status_parse(parts[2]) >= 0)) {
        item->names = g_string_new(parts[1]);
        item->status = g_strdup(parts[2]);
        item->note = g_strdup(parts[3] ? parts[3] : "");
    }
    return item;
}

/* Whether `text` starts with "NAME: STATUS". */
static bool starts_with_run(const char *text)
{
    size_t length = strcspn(text, "(;");
    struct item *item = item_new(text, length - (length && text[length] == '('));
    bool is_run = item->names;
    item_free(item);
    return is_run;
}

/* The length of the first item. A separator inside parentheses does not end it. A solver's message
 * may leave a parenthesis open, though, so a closing one before the next run always does. */
static size_t item_length(const char *text)
{
    int depth = 0;
    const char *at = text;
    for (; *at; at++) {
        depth += (*at == '(') - (*at == ')');
        if (g_str_has_prefix(at, SEPARATOR) &&
            (depth <= 0 || (at[-1] == ')' && starts_with_run(at + strlen(SEPARATOR)))))
            break;
    }
    return (size_t)(at - text);
}

static gboolean ended_alike(const void *first, const void *second)
{
    const struct item *one = first, *other = second;
    return one->names && other->names && g_str_equal(one->status, other->status) &&
           g_str_equal(one->note, other->note);
}

/* Runs that ended alike become one item, in the place of the first. */
static GPtrArray *read_items(const char *reason)
{
    GPtrArray *items = g_ptr_array_new_with_free_func(item_free);
    while (*reason) {
        size_t length = item_length(reason);
        struct item *item = item_new(reason, length);
        reason += length + (reason[length] ? strlen(SEPARATOR) : 0);
        guint index;
        if (g_ptr_array_find_with_equal_func(items, item, ended_alike, &index)) {
            struct item *earlier = items->pdata[index];
            g_string_append_printf(earlier->names, ", %s", item->names->str);
            item_free(item);
        } else {
            g_ptr_array_add(items, item);
        }
    }
    return items;
}

static const char *plain_status(const char *status)
{
    switch (run_status_parse(status)) {
    case RUN_CENSORED:
        return "stopped before it finished";
    case RUN_BAD_MODEL:
        return "a bad model or counterexample";
    case RUN_MEMOUT:
        return "out of memory";
    case RUN_OUTPUT_LIMIT:
        return "too much output";
    default:
        return status;
    }
}

/* A run's note goes in parentheses if it fits on the line, and otherwise below. */
static void print_item(GString *out, const struct item *item)
{
    if (!item->names) {
        print_wrapped(out, 2, 4, item->text);
        return;
    }
    g_autofree char *run = g_strconcat(item->names->str, ": ", plain_status(item->status), NULL);
    g_autofree char *whole = g_strconcat(run, " (", item->note, ")", NULL);
    bool fits = 2 + strlen(whole) <= PRINT_WIDTH;
    print_wrapped(out, 2, 4, *item->note && fits ? whole : run);
    if (*item->note && !fits)
        print_wrapped(out, 4, 4, item->note);
}

static bool is_short(const char *text)
{
    return *text && strlen(text) <= MAX_HEADLINE_BYTES && !strchr(text, '\n');
}

char *reason_lay_out(const Vsel__Check *check, GString *details)
{
    g_autoptr(GPtrArray) items = read_items(check->reason);
    bool has_run = false, has_verdict = false;
    for (size_t i = 0; i < items->len; i++) {
        const struct item *item = items->pdata[i];
        int status = item->names ? run_status_parse(item->status) : -1;
        has_run |= item->names != NULL;
        has_verdict |= status >= 0 && run_status_solves((enum run_status)status);
    }
    if (!has_run && is_short(check->reason))
        return g_strdup(check->reason);

    const struct item *first = items->len ? items->pdata[0] : NULL;
    bool first_is_headline = first && !first->names && is_short(first->text);
    for (size_t i = first_is_headline; i < items->len; i++)
        print_item(details, items->pdata[i]);
    if (first_is_headline)
        return g_strdup(first->text);
    int verdict = verdict_parse(check->verdict);
    if (verdict == VERDICT_CONFLICT)
        return g_strdup("solvers disagree");
    if (verdict == VERDICT_UNKNOWN && (has_run || !first))
        return g_strdup(has_verdict ? "no verdict could be trusted" : "no solver gave a verdict");
    return g_strdup(first ? "see below" : "no reason given");
}
