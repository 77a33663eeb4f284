/* The sections that compare methods. */
#include "train/report/html.h"
#include "train/report/sections.h"

#include <math.h>

static double gap_place(double gap)
{
    return 50 + 50 * fmin(fmax(gap, -1), 1);
}

static void add_method(GString *out, const struct comparison *c, size_t m,
                       const struct score *score, bool shown)
{
    html(
        out,
        "<tr class='%s'><th>%s</th><td class='text'>%s</td><td>%.1f</td><td>%.0f</td><td>%.0f</td>",
        shown ? "shown" : "", score->method, shape_name(comparison_shape(c, &c->trials[m])),
        score->par2, score->solved, score->wrong);
    if (c->dataset->kind == KIND_C)
        html(out, "<td>%.0f</td>", score->points);
    html(out,
         "<td>%.0f%%</td><td>%.0f%%</td><td class='dim'>%.0f to %.0f</td><td class='range'>"
         "<div style='left:%.1f%%;right:%.1f%%'></div><i "
         "style='left:%.1f%%'></i></td><td>%s</td></tr>",
         100 * score->optimal_rate, 100 * score->gap_closed, 100 * score->gap_low,
         100 * score->gap_high, gap_place(score->gap_low), 100 - gap_place(score->gap_high),
         gap_place(score->gap_closed),
         score->median_overhead_s > 0 ? duration_of(score->median_overhead_s).text : "");
}

void section_methods(GString *out, const struct comparison *comparison, const struct score *scores,
                     size_t shown)
{
    html(out,
         "<h3>Ways of selecting</h3><p>PAR-2 is the total of seconds, with twice the limit for an "
         "input that is not solved. The gap closed is 0%% for the single best solver and 100%% for "
         "the virtual best, which always picks the fastest. It has a 95%% interval.</p>"
         "<div class='wide'><table><tr><th>Method</th><th>Plan</th><td>PAR-2</td><td>Solved</td>"
         "<td>Wrong</td>");
    if (comparison->dataset->kind == KIND_C)
        html(out, "<td>SV-COMP score</td>");
    html(out, "<td>Optimal</td><td>Gap closed</td><td></td><th></th><td>Median overhead</td></tr>");
    for (size_t m = 0; m <= comparison->how.method_count; m++)
        add_method(out, comparison, m, &scores[m], m == shown);
    html(out, "</table></div>");
}

static void add_matrix(GString *out, const struct trial *trial, struct quality quality,
                       bool untimed)
{
    const struct confusion *confusion = &trial->confusion;
    html(out,
         "<figure><figcaption><b>%s</b>accuracy %.1f%%, precision %.1f%%, recall %.1f%%, F1 %.1f%%"
         "</figcaption><table class='matrix'><tr><th></th>",
         trial->method->name, 100 * quality.accuracy, 100 * quality.precision, 100 * quality.recall,
         100 * quality.f1);
    for (uint32_t k = 0; k < MAX_CLASSES; k++)
        if (confusion_has_class(confusion, k))
            html(out, "<td>%s</td>", class_name(trial->method->rule, k, untimed));
    for (uint32_t truth = 0; truth < MAX_CLASSES; truth++) {
        if (!confusion_has_class(confusion, truth))
            continue;
        double total = 0;
        for (size_t k = 0; k < MAX_CLASSES; k++)
            total += confusion->counts[truth][k];
        html(out, "</tr><tr><th>%s</th>", class_name(trial->method->rule, truth, untimed));
        for (size_t k = 0; k < MAX_CLASSES; k++)
            if (confusion_has_class(confusion, k))
                html(out, "<td style='background:rgba(%s,%.2f)'>%u</td>",
                     k == truth ? "0,114,178" : "213,94,0",
                     0.55 * confusion->counts[truth][k] / fmax(total, 1),
                     confusion->counts[truth][k]);
    }
    html(out, "</tr></table></figure>");
}

void section_confusion(GString *out, const struct comparison *comparison,
                       const struct score *scores)
{
    size_t start = out->len;
    for (size_t m = 0; m < comparison->how.method_count; m++)
        if (scores[m].quality.pairs)
            add_matrix(out, &comparison->trials[m], scores[m].quality, comparison->untimed);
    if (out->len == start)
        return;
    g_string_insert(out, (gssize)start,
                    "<h3>Confusion matrices</h3><p>Each pair of an input and a solver is counted "
                    "in the row of what happened and the column of what was predicted. Precision, "
                    "recall and F1 are means over the classes.</p><div class='matrices'>");
    html(out, "</div>");
}
