#include "train/method.h"

#include "selector/encoding.h"
#include "train/learners/gnn_training.h"

#include <errno.h>
#include <math.h>

enum { MAX_GRID = 256 };

static const char *const activations[] = {[STORED__ACTIVATION__LINEAR] = "linear",
                                          [STORED__ACTIVATION__RELU] = "relu",
                                          [STORED__ACTIVATION__SIGMOID] = "sigmoid",
                                          [STORED__ACTIVATION__TANH] = "tanh",
                                          NULL};
static const char *const shapes[] = {[STORED__SHAPE__SCHEDULE] = "schedule",
                                     [STORED__SHAPE__SELECT] = "select",
                                     [STORED__SHAPE__BESIDE] = "beside",
                                     [STORED__SHAPE__TOP] = "top",
                                     NULL};
static const char *const answers[] = {"no", "yes", NULL};
static const char *const losses[] = {[GNN_LOSS_RANK] = "rank", [GNN_LOSS_COST] = "cost", NULL};
static const char *const feature_sets[] = {"paper", "all", NULL};

static const struct {
    const char *name;
    double least, most;
    bool whole;
    const char *const *words; /* whose places are its values, or NULL */
} settings[SETTING_COUNT] = {
    [SETTING_ACTIVATION] = {"activation", .words = activations},
    [SETTING_WIDTH] = {"width", 1, 2000, .whole = true},
    [SETTING_NODES] = {"nodes", 1, 2000, .whole = true},
    [SETTING_RATE] = {"rate", 1e-6, .most = 1},
    [SETTING_L2] = {"l2", 0, .most = 100},
    [SETTING_BATCH] = {"batch", 1, 1e5, .whole = true},
    [SETTING_EPOCHS] = {"epochs", 1, 1e4, .whole = true},
    [SETTING_PATIENCE] = {"patience", 0, 1e4, .whole = true},
    [SETTING_VALIDATION] = {"validation", 0, .most = 0.5},
    [SETTING_LAMBDA] = {"lambda", 1e-6, .most = 1e3},
    [SETTING_RESCALE] = {"rescale", .words = answers},
    [SETTING_C] = {"c", 1e-3, .most = 1e4},
    [SETTING_GAMMA] = {"gamma", 1e-3, .most = 1e3},
    [SETTING_K] = {"k", 1, 1000, .whole = true},
    [SETTING_TREES] = {"trees", 1, 1000, .whole = true},
    [SETTING_DEPTH] = {"depth", 0, 1000, .whole = true},
    [SETTING_LEAF] = {"leaf", 1, 1e5, .whole = true},
    [SETTING_BALANCED] = {"balanced", .words = answers},
    [SETTING_LOG] = {"log", .words = answers},
    [SETTING_FEATURES] = {"features", .words = feature_sets},
    [SETTING_LAYERS] = {"layers", 0, WL_PARTITION_MAX_LAYERS, .whole = true},
    [SETTING_JUMPING] = {"jumping", .words = answers},
    [SETTING_LOSS] = {"loss", .words = losses},
    [SETTING_SIZE] = {"size", .words = answers},
    [SETTING_POOL] = {"pool", 0, 1e6, .whole = true},
    [SETTING_PORTABLE] = {"portable", .words = answers},
    [SETTING_CAP] = {"cap", 1, GRAPH_MAX_NODES, .whole = true},
};

#define CAO "log=yes,features=paper,"
#define LI "balanced=no|yes,features=paper,"
#define NODES "width=100,nodes=500,"
#define ADAM "rate=0.0003,l2=0,batch=128,epochs=200,patience=10,validation=0.1,"
#define RIDGE "lambda=1,rescale=no,"
#define GRAPHS                                                                                     \
    "layers=2,jumping=yes,loss=cost,size=yes,cap=100000,balanced=no,rate=0.001,l2=0.0001,batch=1," \
    "epochs=25,patience=3,validation=0.1"
#define ENTRY(name, rule, learner, shape, defaults)                                                \
    {                                                                                              \
        name, STORED__RULE__##rule, LEARNER_##learner, STORED__SHAPE__##shape, defaults            \
    }

/* A method has only the settings that it lists. */
static const struct entry {
    const char *name;
    Stored__Rule rule;
    enum learner learner;
    Stored__Shape shape;
    const char *defaults;
} entries[] = {
    ENTRY(METHOD_SINGLE_BEST, MEAN_COST, NONE, SELECT, ""),
    ENTRY(METHOD_FIXED_SCHEDULE, EVEN, NONE, SCHEDULE, "pool=0,portable=no"),
    ENTRY("random", RANDOM, NONE, TOP, ""),
    ENTRY("most-often-fastest", MOST_WINS, NONE, TOP, ""),
    ENTRY("machsmt", HARDNESS, BOOST, TOP, "trees=50,depth=3"),
    ENTRY("pairwise", PAIRWISE, FOREST, TOP, "trees=40,depth=0,leaf=10"),
    ENTRY("medley-knn", NEAREST_WINNERS, NEIGHBOURS, SCHEDULE, "k=10,log=yes"),
    ENTRY("medley-thompson", THOMPSON, NONE, SCHEDULE, ""),
    ENTRY("cao-bl", CAO, BROAD, TOP, CAO NODES RIDGE "activation=tanh"),
    ENTRY("cao-mlp", CAO, NETWORK, TOP, CAO NODES ADAM "activation=relu"),
    ENTRY("cao-svm", CAO, SVM, TOP, CAO "c=1,gamma=1"),
    ENTRY("cao-hybrid", CAO, HYBRID, TOP, CAO NODES ADAM RIDGE "activation=relu"),
    ENTRY("li-tree", LI, TREE, TOP, LI "depth=0|12,leaf=1|5"),
    ENTRY("li-forest", LI, FOREST, TOP, LI "trees=100,depth=0,leaf=1|3"),
    ENTRY("li-knn", LI, NEIGHBOURS, TOP, LI "log=no|yes,k=5|1|15"),
    ENTRY("li-svm", LI, SVM, TOP, LI "log=no|yes,c=1|10,gamma=1"),
    ENTRY("li-mlp", LI, NETWORK, TOP,
          LI "log=no|yes,activation=relu,width=100,rate=0.001,l2=0.0001,batch=200,epochs=200,"
             "patience=10,validation=0"),
    ENTRY(METHOD_SCHEDULE, SIMILAR, NONE, SCHEDULE, "trees=100,pool=0,portable=no"),
    ENTRY("sibyl", SIBYL, NONE, TOP, GRAPHS),
    ENTRY("sibyl-schedule", POOLED, NONE, SCHEDULE, GRAPHS),
};

const char *method_name_at(size_t index)
{
    return index < G_N_ELEMENTS(entries) ? entries[index].name : NULL;
}

const char *shape_name(Stored__Shape shape)
{
    return shapes[shape];
}

static int read_word(const char *key, const char *const *words, const char *text,
                     struct error *error)
{
    for (int i = 0; words[i]; i++)
        if (g_ascii_strcasecmp(words[i], text) == 0)
            return i;
    g_autofree char *all = g_strjoinv(", ", (char **)words);
    return error_set(error, -EINVAL, "%s must be one of %s, not \"%.40s\"", key, all, text);
}

static int read_value(enum setting s, const char *text, double *value, struct error *error)
{
    if (settings[s].words) {
        *value = read_word(settings[s].name, settings[s].words, text, error);
        return *value < 0 ? -EINVAL : 0;
    }
    char *end;
    *value = g_ascii_strtod(text, &end);
    if (end > text && !*end && *value >= settings[s].least && *value <= settings[s].most &&
        (!settings[s].whole || *value == floor(*value)))
        return 0;
    return error_set(error, -EINVAL, "%s must be a %snumber from %g to %g, not \"%.40s\"",
                     settings[s].name, settings[s].whole ? "whole " : "", settings[s].least,
                     settings[s].most, text);
}

static int read_values(struct method *method, enum setting s, const char *text, struct error *error)
{
    g_auto(GStrv) values = g_strsplit(text, "|", -1);
    size_t count = g_strv_length(values), most = rule_classes(method->rule) ? METHOD_MAX_VALUES : 1;
    if (!count || count > most)
        return error_set(error, -EINVAL, "%s needs a value, and can have at most %zu",
                         settings[s].name, most);
    int r = 0;
    method->choices[s].count = count;
    for (size_t i = 0; r == 0 && i < count; i++)
        r = read_value(s, values[i], &method->choices[s].values[i], error);
    return r;
}

static int read_setting(struct method *method, const char *key, const char *value, bool is_default,
                        struct error *error)
{
    if (g_str_equal(key, "plan")) {
        int shape = read_word(key, shapes, value, error);
        method->shape = (Stored__Shape)MAX(shape, 0);
        return MIN(shape, 0);
    }
    g_autoptr(GString) known = g_string_new("plan");
    for (enum setting s = 0; s < SETTING_COUNT; s++) {
        if (!is_default && !method->choices[s].count)
            continue;
        if (g_str_equal(key, settings[s].name))
            return read_values(method, s, value, error);
        g_string_append_printf(known, ", %s", settings[s].name);
    }
    return error_set(error, -EINVAL, "it has no setting \"%.40s\"; it has %s", key, known->str);
}

static int read_settings(struct method *method, const char *text, bool is_default,
                         struct error *error)
{
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    int r = 0;
    for (char **item = items; r == 0 && *item; item++) {
        char *value = strchrnul(*item, '=');
        if (*value)
            *value++ = '\0';
        r = read_setting(method, *item, value, is_default, error);
    }
    return r;
}

static const struct entry *find_entry(const char *name, size_t length, struct error *error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (const struct entry *entry = entries; entry < entries + G_N_ELEMENTS(entries); entry++) {
        if (strlen(entry->name) == length && strncmp(entry->name, name, length) == 0)
            return entry;
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", entry->name);
    }
    error_describe(error, "there is no method %.*s; there are %s", (int)length, name, known->str);
    return NULL;
}

int method_parse(const char *text, const char *plan, struct method *out, struct error *error)
{
    *out = (struct method){0};
    for (size_t length = 0; *text; text++) {
        if (length + 1 == METHOD_MAX_NAME)
            return error_set(error, -EINVAL, "a method and its settings can have at most %d bytes",
                             METHOD_MAX_NAME - 1);
        if (*text != ' ')
            out->name[length++] = g_ascii_tolower(*text);
    }
    const char *colon = strchrnul(out->name, ':');
    const struct entry *entry = find_entry(out->name, (size_t)(colon - out->name), error);
    if (!entry)
        return -EINVAL;
    out->rule = entry->rule;
    out->learner = entry->learner;
    out->shape = entry->shape;
    int r = read_settings(out, entry->defaults, true, error);
    if (r == 0 && *plan)
        r = read_setting(out, "plan", plan, false, error);
    if (r == 0 && *colon)
        r = read_settings(out, colon + 1, false, error);
    if (r == 0 && method_grid_size(out) > MAX_GRID)
        r = error_set(error, -EINVAL, "its grid can have at most %d points", MAX_GRID);
    return r < 0 ? error_set(error, r, "%s: %s", entry->name, error->message) : 0;
}

struct method method_named(const char *text)
{
    struct method method;
    int r = method_parse(text, "", &method, &(struct error){""});
    g_assert(r == 0);
    return method;
}

size_t method_grid_size(const struct method *method)
{
    size_t size = 1;
    for (enum setting s = 0; s < SETTING_COUNT; s++)
        size *= MAX(method->choices[s].count, 1);
    return size;
}

struct hyperparameters method_hyperparameters(const struct method *method, size_t point,
                                              uint32_t seed, double fraction)
{
    struct hyperparameters hyperparameters = {.seed = seed, .fraction = fraction};
    for (enum setting s = 0; s < SETTING_COUNT; s++) {
        size_t count = MAX(method->choices[s].count, 1);
        hyperparameters.values[s] = method->choices[s].values[point % count];
        point /= count;
    }
    return hyperparameters;
}

char *method_describe_point(const struct method *method, size_t point)
{
    struct hyperparameters hyperparameters = method_hyperparameters(method, point, 0, 0);
    GString *text = g_string_new(NULL);
    for (enum setting s = 0; s < SETTING_COUNT; s++) {
        if (method->choices[s].count < 2)
            continue;
        g_string_append_printf(text, "%s%s=", text->len ? "," : "", settings[s].name);
        if (settings[s].words)
            g_string_append(text, settings[s].words[grid_size(&hyperparameters, s)]);
        else
            g_string_append_printf(text, "%g", hyperparameters.values[s]);
    }
    return g_string_free(text, FALSE);
}
