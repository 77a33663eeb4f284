#include "client/ctl/scores.h"

#include "base/kind.h"

#define PAR2_LEGEND "PAR-2 sum: total seconds, with twice the time limit for each unsolved input.\n"
#define GAP_LEGEND                                                                                 \
    "gap closed: 0 is the best single solver, and 1 the fastest solver on each input.\n"

GPtrArray *scores_of_kind(const GPtrArray *replies, const char *kind)
{
    GPtrArray *scores = g_ptr_array_new();
    for (size_t i = 0; i < replies->len; i++) {
        const Vsel__Reply *reply = replies->pdata[i];
        if (reply->body_case == VSEL__REPLY__BODY_SCORE && g_str_equal(reply->score->kind, kind))
            g_ptr_array_add(scores, reply->score);
    }
    return scores;
}

static void drop_fields(json_t *object, const char *fields)
{
    g_auto(GStrv) names = g_strsplit(fields, " ", -1);
    for (char **name = names; *name; name++)
        json_object_del(object, *name);
}

json_t *score_json(const Vsel__Score *score)
{
    json_t *object = json_of_message(score), *matrix = json_array();
    for (size_t i = 0; score->n_classes && i < score->n_confusion; i++) {
        if (i % score->n_classes == 0)
            json_array_append_new(matrix, json_array());
        json_array_append_new(json_array_get(matrix, i / score->n_classes),
                              json_integer(score->confusion[i]));
    }
    json_object_set_new(object, "confusion", matrix);
    if (!score->pairs)
        drop_fields(object, "pairs accuracy precision recall f1 classes confusion");
    if (!score->instances)
        drop_fields(
            object,
            "instances plan par2 par10 solved wrong score gap_closed gap_low gap_high "
            "standard_error bare_gap_closed par10_gap_closed optimal_rate median_overhead_s");
    if (kind_parse(score->kind) != KIND_C)
        drop_fields(object, "score");
    return object;
}

json_t *scores_json(const GPtrArray *scores)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < scores->len; i++)
        json_array_append_new(rows, score_json(scores->pdata[i]));
    return rows;
}

static const char *describe_split(const char *split)
{
    static const char *const phrases[][2] = {
        {"grouped", "cross-validated on whole families of inputs"},
        {"own", "cross-validated on the data's own folds"},
        {"test", "on the test data set"},
        {"rows", "cross-validated on random folds of single runs"}};
    for (size_t i = 0; i < G_N_ELEMENTS(phrases); i++)
        if (g_str_equal(split, phrases[i][0]))
            return phrases[i][1];
    return "cross-validated on random folds";
}

static void print_plans(GString *out, const GPtrArray *scores, enum kind kind)
{
    const struct column columns[] = {
        {"method", "method", 0},
        {"plan", "plan", 0},
        {"PAR-2 sum", "par2", 1},
        {"solved", "solved", 0},
        {"wrong", "wrong", 0},
        {"optimal", "optimal_rate", 2},
        {"gap closed", "gap_closed", 3},
        {"95% from", "gap_low", 2},
        {"to", "gap_high", 2},
        kind == KIND_C       ? (struct column){"SV-COMP score", "score", 0}
        : kind == KIND_TABLE ? (struct column){"PAR-10 gap closed", "par10_gap_closed", 3}
                             : (struct column){0},
        {0},
    };
    json_t *rows = scores_json(scores);
    print_table(out, rows, columns);
    json_decref(rows);
    g_string_append(
        out, PAR2_LEGEND
        "optimal: the share of solvable inputs that the fastest solver answered.\n" GAP_LEGEND);
    if (kind == KIND_C)
        g_string_append(out, "SV-COMP score: counts every answer, with no witness checked.\n");
}

static void print_confusion(GString *out, const Vsel__Score *score)
{
    g_autofree struct column *columns = g_new0(struct column, score->n_classes + 2);
    json_t *rows = json_array();
    columns[0] = (struct column){"true \\ predicted", "", 0};
    for (size_t truth = 0; truth < score->n_classes; truth++) {
        json_t *row = json_pack("{ss}", "", score->classes[truth]);
        for (size_t guess = 0; guess < score->n_classes; guess++)
            json_object_set_new(row, score->classes[guess],
                                json_integer(score->confusion[truth * score->n_classes + guess]));
        json_array_append_new(rows, row);
        columns[truth + 1] = (struct column){score->classes[truth], score->classes[truth], 0};
    }
    g_string_append_printf(out, "\n%s: accuracy %.3f, precision %.3f, recall %.3f, F1 %.3f\n",
                           score->method, score->accuracy, score->precision, score->recall,
                           score->f1);
    print_table(out, rows, columns);
    json_decref(rows);
}

void scores_print(GString *out, const GPtrArray *scores, const Vsel__Evaluate *asked)
{
    const Vsel__Score *first = scores->pdata[0];
    enum kind kind = (enum kind)kind_parse(first->kind);
    g_string_append(out, out->len ? "\n" : "");
    if (first->instances) {
        g_string_append_printf(out, "%u %s, simulated on %u core%s, %s%s.\n", first->instances,
                               kind == KIND_C ? "C tasks" : "inputs", asked->cores,
                               asked->cores == 1 ? "" : "s", describe_split(first->split),
                               asked->no_overhead ? ", without the time for features and planning"
                                                  : "");
        print_plans(out, scores, kind);
    } else {
        g_string_append_printf(out, "%u runs classified, %s.\n", first->pairs,
                               describe_split(first->split));
    }
    for (size_t i = 0; i < scores->len; i++)
        if (((const Vsel__Score *)scores->pdata[i])->pairs)
            print_confusion(out, scores->pdata[i]);
}

void scores_print_choice(GString *out, const GPtrArray *scores)
{
    static const struct column columns[] = {
        {"method", "method", 0},
        {"PAR-2 sum", "par2", 1},
        {"std. error", "standard_error", 1},
        {"wrong", "wrong", 0},
        {"gap closed", "gap_closed", 3},
        {0},
    };
    const Vsel__Score *first = scores->pdata[0];
    g_string_append_printf(
        out, "Methods compared on %u inputs, %s.\n%s", first->instances,
        describe_split(first->split),
        g_str_equal(first->split, "random")
            ? ""
            : "If your future inputs will be of these same families, use --split random.\n");
    json_t *rows = scores_json(scores);
    print_table(out, rows, columns);
    json_decref(rows);
    g_string_append(out, PAR2_LEGEND GAP_LEGEND);
}
