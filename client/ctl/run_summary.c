#include "client/ctl/run_summary.h"

#include "base/outcome.h"
#include "client/ctl/print.h"
#include "client/lib/tally.h"

enum { SLOWEST = 3 };

#define WORTH_LISTING_S 0.1

struct summary {
    json_int_t checks, reused, solved, unknown, failed;
    double solving_s, saved_s;
    json_t *winners;                     /* from a configuration to its count */
    struct tallied slowest[SLOWEST + 1]; /* the slowest first, and then room for a newcomer */
};

static void add(struct summary *summary, const struct tallied *check)
{
    int verdict = verdict_parse(check->verdict);
    bool is_decided = verdict >= 0 && verdict_is_decided((enum verdict)verdict);
    summary->checks++;
    summary->reused += is_decided && check->cached;
    summary->solved += is_decided && !check->cached;
    summary->unknown += verdict == VERDICT_UNKNOWN;
    summary->failed += !is_decided && verdict != VERDICT_UNKNOWN;
    summary->solving_s += check->wall_s;
    summary->saved_s += check->saved_s;
    if (is_decided && !check->cached) {
        json_int_t wins = json_integer_value(json_object_get(summary->winners, check->solver));
        json_object_set_new(summary->winners, check->solver, json_integer(wins + 1));
    }
    size_t at = SLOWEST;
    for (; at > 0 && check->wall_s > MAX(summary->slowest[at - 1].wall_s, WORTH_LISTING_S); at--)
        summary->slowest[at] = summary->slowest[at - 1];
    summary->slowest[at] = *check;
}

static json_t *to_json(const struct summary *summary)
{
    json_t *slowest = json_array();
    for (const struct tallied *check = summary->slowest;
         check < summary->slowest + SLOWEST && check->what; check++)
        json_array_append_new(slowest,
                              json_pack("{sososf}", "check", json_of_text(check->what), "verdict",
                                        json_of_text(check->verdict), "wall_s", check->wall_s));
    return json_pack("{sIsIsIsIsIsfsfsOso}", "checks", summary->checks, "reused", summary->reused,
                     "solved", summary->solved, "unknown", summary->unknown, "errors",
                     summary->failed, "solving_s", summary->solving_s, "saved_s", summary->saved_s,
                     "solvers", summary->winners, "slowest", slowest);
}

static void describe(const struct summary *summary, GString *out)
{
    if (!summary->checks) {
        g_string_append(
            out, "vsel: no check has reached vsel. It sees only solvers that are started by name,\n"
                 "      such as z3, and not by a path or as a library.\n");
        return;
    }
    g_string_append_printf(out, "vsel: %lld check%s: %lld reused, %lld solved, %lld unknown",
                           summary->checks, summary->checks == 1 ? "" : "s", summary->reused,
                           summary->solved, summary->unknown);
    if (summary->failed)
        g_string_append_printf(out, ", %lld with an error or a conflict", summary->failed);
    const char *lead = "\nvsel: solved by ", *solver;
    json_t *wins;
    json_object_foreach(summary->winners, solver, wins)
    {
        g_string_append_printf(out, "%s%s %lld", lead, solver, json_integer_value(wins));
        lead = ", ";
    }
    g_string_append_printf(
        out, "\nvsel: %.2f s of solving; %.2f s saved, going by the times of earlier runs\n",
        summary->solving_s, summary->saved_s);
    for (const struct tallied *check = summary->slowest;
         check < summary->slowest + SLOWEST && check->what; check++)
        g_string_append_printf(out, "vsel: %s %.2f s, %s: %s\n",
                               check == summary->slowest ? "slowest:" : "        ", check->wall_s,
                               check->verdict, check->what);
}

void run_summarise(GString *tally, bool json, GString *out)
{
    struct summary summary = {.winners = json_object()};
    struct tallied check;
    for (char *rest = tally->str, *line; (line = strsep(&rest, "\n"));)
        if (tally_parse(line, &check))
            add(&summary, &check);
    g_autoptr(GString) text = g_string_new(NULL);
    if (json)
        print_json(out, to_json(&summary));
    else
        describe(&summary, text);
    print_plain(out, text->str, text->len);
    json_decref(summary.winners);
}
