/* Chooses what a method's learner is given: which features, and how a solver is written. */
#include "base/property.h"
#include "c/features.h"
#include "selector/encoding.h"
#include "train/draft.h"

enum { MAX_AXES = 8 };

static bool varies(const struct draft *draft, size_t feature)
{
    float first = feature_log(draft->rows[0]->features[feature]);
    for (size_t row = 1; row < draft->row_count; row++)
        if (feature_log(draft->rows[row]->features[feature]) != first)
            return true;
    return false;
}

static bool is_in_paper(Stored__Rule rule, size_t feature)
{
    if (rule == STORED__RULE__CAO)
        return feature <= C_recursive_calls || feature == C_property_type;
    return feature >= C_ForStmt && feature <= C_DeclRefExpr;
}

static void choose_features(const struct draft *draft,
                            const struct hyperparameters *hyperparameters,
                            Stored__Encoding *encoding)
{
    Stored__Rule rule = draft->method->rule;
    bool of_tasks = draft->dataset->kind == KIND_C && rule_classes(rule);
    bool as_paper = of_tasks && !grid_size(hyperparameters, SETTING_FEATURES);
    size_t count = draft->dataset->feature_count;
    encoding->features = g_new0(uint32_t, count);
    encoding->levels = g_new0(uint32_t, count);
    for (uint32_t f = 0; f < count; f++) {
        if (as_paper ? is_in_paper(rule, f) : varies(draft, f)) {
            encoding->levels[encoding->n_levels++] =
                of_tasks && f == C_property_type ? PROPERTY_COUNT : 0;
            encoding->features[encoding->n_features++] = f;
        }
    }
    encoding->n_levels = encoding->n_features = MAX(encoding->n_features, 1);
    encoding->logarithmic = grid_size(hyperparameters, SETTING_LOG) > 0;
}

/* A grid configuration is named by its solver and its choices, joined by dots. It is recognised by
 * having a sibling. Any other configuration is one word. */
static char **words_of(const struct draft *draft, size_t column)
{
    const Stored__Part *part = draft->part;
    struct configuration_id solver = dataset_solver_at(draft->dataset, part->solvers[column]);
    char **words = g_strsplit(solver.name, ".", MAX_AXES + 1);
    size_t count = g_strv_length(words);
    for (size_t c = 0; draft->method->rule == STORED__RULE__LI && count > 2 && c < part->n_solvers;
         c++) {
        const char *name = dataset_solver_at(draft->dataset, part->solvers[c]).name;
        if (name != solver.name && strncmp(name, solver.name, strlen(*words) + 1) == 0)
            return words;
    }
    g_strfreev(words);
    words = g_new0(char *, 2);
    *words = g_strconcat(solver.name, " ", solver.version, NULL);
    return words;
}

static int by_version(const void *one, const void *other)
{
    return strverscmp(*(char *const *)one, *(char *const *)other);
}

/* The different words at one place of the names, with numbers in rising order. */
static GPtrArray *words_at(const GPtrArray *names, size_t place)
{
    GPtrArray *words = g_ptr_array_new();
    for (size_t c = 0; c < names->len; c++) {
        char **name = names->pdata[c];
        if (place < g_strv_length(name) &&
            !g_ptr_array_find_with_equal_func(words, name[place], g_str_equal, NULL))
            g_ptr_array_add(words, name[place]);
    }
    g_ptr_array_sort(words, by_version);
    return words;
}

/* The first word is one-hot. Each further one is a number, as Li's four codes are. */
static void choose_codes(const struct draft *draft, Stored__Encoding *encoding)
{
    const Stored__Part *part = draft->part;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    size_t places = 1;
    for (size_t c = 0; c < part->n_solvers; c++) {
        g_ptr_array_add(names, words_of(draft, c));
        places = MAX(places, g_strv_length(names->pdata[c]));
    }
    g_autoptr(GPtrArray) firsts = words_at(names, 0);
    size_t hot = firsts->len > 1 ? firsts->len : 0, width = hot + places - 1;
    encoding->n_codes = width * draft->selector->n_solvers;
    encoding->codes = g_new0(float, encoding->n_codes + 1);
    for (size_t place = hot ? 0 : 1; place < places; place++) {
        g_autoptr(GPtrArray) words = words_at(names, place);
        for (size_t c = 0; c < part->n_solvers; c++) {
            char **name = names->pdata[c];
            float *code = encoding->codes + part->solvers[c] * width;
            guint index = 0;
            if (place < g_strv_length(name))
                g_ptr_array_find_with_equal_func(words, name[place], g_str_equal, &index);
            code[place ? hot + place - 1 : index] = place ? (float)index : 1;
        }
    }
}

Stored__Encoding *draft_encoding(const struct draft *draft,
                                 const struct hyperparameters *hyperparameters)
{
    Stored__Encoding *encoding = STORED_NEW(Encoding, encoding);
    choose_features(draft, hyperparameters, encoding);
    if (rule_classes(draft->method->rule))
        choose_codes(draft, encoding);
    return encoding;
}

float *draft_encode_rows(const struct draft *draft, const struct hyperparameters *hyperparameters,
                         struct training_set *training_set)
{
    const Stored__Encoding *encoding = draft->part->encoding =
        draft_encoding(draft, hyperparameters);
    float *values = g_new0(float, draft->row_count * encoding->n_features);
    for (size_t row = 0; row < draft->row_count; row++)
        encode_input(encoding, draft->rows[row]->features, values + row * encoding->n_features);
    *training_set = (struct training_set){draft->row_count, encoding->n_features, .values = values};
    return values;
}
