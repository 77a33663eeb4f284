#include "train/report/report.h"

#include "build_config.h"
#include "store/catalog.h"
#include "train/report/html.h"
#include "train/report/sections.h"
#include "train/report/style.h"

#include <math.h>

#define SECOND_LOOK_SHARE 0.1

void report_begin(GString *out, const char *dataset)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *date = g_date_time_format(now, "%F");
    g_autofree char *title = g_utf8_make_valid(*dataset ? dataset : "this daemon's traffic", -1);
    html(out,
         "<!DOCTYPE html><html lang='en'><meta charset='utf-8'>"
         "<meta name='viewport' content='width=device-width,initial-scale=1'>"
         "<meta http-equiv='Content-Security-Policy' "
         "content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">"
         "<link rel='icon' href='data:,'><title>vsel on %s</title>",
         title);
    g_string_append(out, "<style>" REPORT_STYLE "</style>");
    html(out, "<body><h1>vsel on %s</h1><p>%s, vsel %s</p>", title, date, VSEL_VERSION);
}

void report_end(GString *out)
{
    html(out, "</body></html>\n");
}

static void add_up(struct winner_entry *sum, const struct winner_entry *entry)
{
    sum->checks += entry->checks;
    sum->cached += entry->cached;
    sum->wall_s += entry->wall_s;
    sum->saved_s += entry->saved_s;
}

static void add_win(const struct winner_entry *entry, void *wins)
{
    const char *solver = g_intern_string(entry->solver);
    GArray *all = wins;
    guint at = 0;
    while (at < all->len && g_array_index(all, struct winner_entry, at).solver != solver)
        at++;
    g_array_set_size(all, MAX(all->len, at + 1));
    struct winner_entry *sum = &g_array_index(all, struct winner_entry, at);
    sum->solver = solver;
    add_up(sum, entry);
}

static int by_checks(const void *one, const void *other)
{
    const struct winner_entry *a = one, *b = other;
    return (a->checks < b->checks) - (a->checks > b->checks);
}

void report_add_wins(GString *out, struct database *db)
{
    g_autoptr(GArray) wins = g_array_new(FALSE, TRUE, sizeof(struct winner_entry));
    catalog_winners(db, CATALOG_ANYONE, "", add_win, wins);
    if (!wins->len)
        return;
    g_array_sort(wins, by_checks);
    const struct winner_entry *all = (struct winner_entry *)(void *)wins->data;
    struct winner_entry total = {0};
    for (size_t i = 0; i < wins->len; i++)
        add_up(&total, &all[i]);
    html(out,
         "<h2>Who answered</h2><div class='cards'><div><b>%s saved by the cache</b>it answered "
         "%.0f of %.0f checks, which once took that long</div></div>",
         duration_of(total.saved_s).text, (double)total.cached, (double)total.checks);
    html(out, "<table class='narrow'><tr><th>Solver</th><td>Checks</td>"
              "<td>From the cache</td><td>Time</td><th></th></tr>");
    for (const struct winner_entry *win = all; win < all + wins->len; win++) {
        html(out, "<tr><th>%s</th><td>%.0f</td><td>%.0f</td><td>%s</td>",
             *win->solver ? win->solver : "no verdict", (double)win->checks, (double)win->cached,
             duration_of(win->wall_s).text);
        html_bar(out, (double)win->checks / (double)all->checks);
        html(out, "</tr>");
    }
    html(out, "</table>");
}

static void add_time_card(GString *out, double ours_s, double theirs_s, const char *rival)
{
    html(out, "<div><b>%s %s</b>%s of waiting, against %s with %s</div>",
         duration_of(fabs(theirs_s - ours_s)).text, ours_s <= theirs_s ? "saved" : "lost",
         duration_of(ours_s).text, duration_of(theirs_s).text, rival);
}

/* The inputs that were both asked and collected show what a solver alone would have taken. */
static void add_live_saving(const struct showing *showing)
{
    size_t count = showing->labels->len, known = 0, best = 0;
    g_autofree double *totals_s = g_new0(double, count);
    double ours_s = 0;
    for (size_t i = 0; i < showing->instances->len; i++) {
        const struct instance *instance = showing->instances->pdata[i];
        if (!instance->complete)
            continue;
        known++;
        ours_s += fmin(observation_par2(instance->served, instance->limit_s), instance->limit_s);
        for (size_t s = 0; s < count; s++)
            totals_s[s] += fmin(observation_par2(instance->observations[s], instance->limit_s),
                                instance->limit_s);
    }
    for (size_t s = 0; s < count; s++)
        best = totals_s[s] < totals_s[best] ? s : best;
    g_autofree char *rival = g_strdup_printf("%s alone, on the %zu that were also collected",
                                             (char *)showing->labels->pdata[best], known);
    if (known)
        add_time_card(showing->out, ours_s, totals_s[best], rival);
    else
        html(showing->out,
             "<div><b>Saving by racing not known</b>a race does not show how long its losers "
             "would take; collect some of these inputs</div>");
}

static const char *inputs_name(enum kind kind)
{
    return kind == KIND_C ? "C tasks" : kind == KIND_SMT ? "SMT queries" : "Instances";
}

/* Returns whether anything was asked live. */
static bool add_live(struct showing showing)
{
    g_autoptr(GPtrArray) served = g_ptr_array_new();
    g_autofree struct result *results = g_new0(struct result, showing.dataset->instances->len);
    double solved = 0;
    for (size_t i = 0; i < showing.dataset->instances->len; i++) {
        struct instance *instance = showing.dataset->instances->pdata[i];
        if (instance->served.state == OBSERVATION_MISSING)
            continue;
        results[served->len].time_s = instance->served.time_s;
        solved += results[served->len].solved =
            instance->served.state == OBSERVATION_SOLVED ? 1 : 0.0F;
        g_ptr_array_add(served, instance);
    }
    if (!served->len)
        return false;
    showing.instances = served;
    showing.ours = results;
    showing.raced = true;
    html(showing.out,
         "<h2>%s, live</h2><p>Each different input once, as it last went.</p>"
         "<div class='cards'><div><b>%.0f of %u</b>got a verdict</div>",
         inputs_name(showing.dataset->kind), solved, served->len);
    add_live_saving(&showing);
    html(showing.out, "</div>");
    section_cactus(&showing, NULL);
    section_scatter(&showing);
    return true;
}

static double waiting_s(const struct comparison *c, size_t trial)
{
    double total_s = 0;
    for (size_t i = 0; i < c->tested->len; i++)
        total_s += result_cost(c->trials[trial].results[i], c->tested->pdata[i], 1);
    return total_s;
}

/* Random folds flatter a selector, so the other figure stands beside theirs. */
static void add_second_look(GString *out, const struct comparison *c, size_t shown)
{
    struct method methods[] = {c->how.methods[0], c->how.methods[shown]};
    struct evaluation how = c->how;
    how.methods = methods;
    how.method_count = G_N_ELEMENTS(methods);
    how.split = SPLIT_GROUPED;
    how.fraction *= SECOND_LOOK_SHARE;
    struct comparison grouped;
    if (evaluate(c->dataset, c->tested, &how, &grouped, &(struct error){""}) < 0)
        return;
    g_autofree struct score *scores = scores_make(&grouped);
    html(out,
         "<div><b>%.0f%% if unfamiliar</b>the same, with whole families left out of training "
         "(%.0f%% to %.0f%%)</div>",
         100 * scores[1].gap_closed, 100 * scores[1].gap_low, 100 * scores[1].gap_high);
    comparison_done(&grouped);
}

static void add_summary(GString *out, const struct comparison *c, const struct score *scores,
                        size_t shown)
{
    static const char *const splits[SPLIT_COUNT] = {[SPLIT_RANDOM] = "random folds",
                                                    [SPLIT_GROUPED] = "whole families left out",
                                                    [SPLIT_OWN] = "the data's own folds",
                                                    [SPLIT_HELD_OUT] = "a separate test set"};
    html(out,
         "<h2>%s, replayed</h2><p>%u inputs, replayed from recorded runs on %u core%s, with %s "
         "and overhead %s. “vsel” is the method %s. %s</p><div class='cards'>",
         inputs_name(c->dataset->kind), c->tested->len, c->how.cores, c->how.cores == 1 ? "" : "s",
         splits[c->how.split], c->how.overhead ? "charged" : "left out", scores[shown].method,
         c->untimed ? "Most runs have no times, so plans are single picks and times mean little."
                    : "An input that is not solved waits for its whole limit.");
    if (!c->untimed)
        add_time_card(out, waiting_s(c, shown), waiting_s(c, 0), "the single best solver");
    html(out, "<div><b>%.0f solved</b>against %.0f, with %.0f wrong against %.0f</div>",
         scores[shown].solved, scores->solved, scores[shown].wrong, scores->wrong);
    if (scores->par2 <= scores[c->how.method_count].par2) {
        html(out, "<div><b>No gap to close</b>the single best solver is as good as any "
                  "choice</div></div>");
        return;
    }
    html(out, "<div><b>%.0f%% of the gap</b>to the virtual best is closed (%.0f%% to %.0f%%)</div>",
         100 * scores[shown].gap_closed, 100 * scores[shown].gap_low, 100 * scores[shown].gap_high);
    if (c->how.split == SPLIT_RANDOM)
        add_second_look(out, c, shown);
    html(out, "</div>");
}

/* The plots show the default method if it was tried, or else the last. */
static void add_replay(struct showing showing, const struct comparison *c)
{
    size_t shown = 0;
    while (shown + 1 < c->how.method_count &&
           !g_str_equal(c->how.methods[shown].name, METHOD_SCHEDULE))
        shown++;
    showing.instances = c->tested;
    showing.ours = c->trials[shown].results;
    g_autofree struct score *scores = scores_make(c);
    add_summary(showing.out, c, scores, shown);
    section_methods(showing.out, c, scores, shown);
    if (!c->untimed)
        section_cactus(&showing, c);
    section_solvers(&showing);
    section_features(&showing, c->how.seed);
    section_confusion(showing.out, c, scores);
    if (!c->untimed)
        section_scatter(&showing);
}

int report_add(GString *out, const struct dataset *dataset, const struct evaluation *how,
               bool traffic, struct error *error)
{
    g_autoptr(GPtrArray) labels = dataset_solver_labels(dataset);
    struct showing showing = {out, dataset, labels, .instances = dataset->instances};
    bool live = traffic && add_live(showing);
    struct evaluation first = *how;
    first.fraction *= 1 - SECOND_LOOK_SHARE;
    struct comparison comparison;
    int r = evaluate(dataset, dataset->instances, &first, &comparison, error);
    if (r == 0) {
        add_replay(showing, &comparison);
        comparison_done(&comparison);
    } else if (live) {
        section_features(&showing, how->seed);
        html(out, "<h3>Ways of selecting, and what each solver adds</h3><p>Not known: %s.</p>",
             error->message);
    }
    return live ? 0 : r;
}
