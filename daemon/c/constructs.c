#include "c/constructs.h"

/* The constructs that depend on the question, and not on the program alone. */
enum aspect {
    CHECKS_MEMORY,
    CHECKS_OVERFLOW,
    CHECKS_TERMINATION,
    APPLIED_CONTRACTS,
    MIXED_LOOPS,
    FOR_X86,
    FOR_ARM,
    ASPECT_COUNT
};

static enum aspect find_aspect(const char *name)
{
    static const char *const names[] = {"checks_memory",
                                        "checks_overflow",
                                        "checks_termination",
                                        "applied_contracts",
                                        "mixed_loops",
                                        "x86",
                                        "arm"};
    enum aspect aspect = 0;
    while (aspect < ASPECT_COUNT && !g_str_equal(name, names[aspect]))
        aspect++;
    return aspect;
}

static bool has_aspect(const struct c_goal *goal, enum aspect aspect)
{
    switch (aspect) {
    case CHECKS_MEMORY:
        return goal->property == PROPERTY_MEMSAFETY || goal->property == PROPERTY_VALID_ACCESS ||
               c_goal_is_strict(goal);
    case CHECKS_OVERFLOW:
        return goal->property == PROPERTY_NO_OVERFLOW || c_goal_is_strict(goal);
    case CHECKS_TERMINATION:
        return goal->property == PROPERTY_TERMINATION;
    case APPLIED_CONTRACTS:
        return goal->task->contracts.has_loops || goal->task->contracts.assumed->len;
    case MIXED_LOOPS:
        return goal->task->contracts.has_loops && goal->task->source.plain_loops;
    default:
        return goal->task->question.arm == (aspect == FOR_ARM);
    }
}

/* With the words that betray each one in a program that Clang could not read. */
static const struct {
    const char *name, *words;
} traits[] = {
    {C_INLINE_ASSEMBLY, "asm __asm __asm__"},
    {C_ATTRIBUTE_CALLS,
     "cleanup __cleanup__ constructor __constructor__ destructor __destructor__"},
    {C_ALIASES, "alias __alias__ ifunc __ifunc__ weakref __weakref__"},
    {C_THREAD_LOCALS, "__thread _Thread_local thread_local"},
    {C_ATOMICS, "_Atomic"},
    {C_GENERIC_SELECTIONS, "_Generic"},
    {C_FLOAT_SELECTIONS, "_Generic"},
    {C_ATOMIC_UPDATES, "_Atomic"},
    {C_IO_BUFFERS, C_IO_FUNCTIONS},
    /* No word betrays these, and they are too rare to distrust every such program for. */
    {C_LONG_DOUBLES, ""},
    {C_ODD_CHARACTERS, ""},
    {C_WRITABLE_CONSTANTS, ""},
    {C_LITERAL_WRITES, ""},
    {C_STATIC_LOCALS, ""},
    {C_BIT_FIELDS, ""},
    {C_PARTLY_CONST_GLOBALS, ""},
    {C_SIGNED_REMAINDERS, ""},
    {C_CASE_RANGES, ""},
    {C_INDEX_RANGES, ""},
    {C_ENUM_ARITHMETIC, ""},
    {C_PRINTED_COUNTS, ""},
    {C_WIDENED_UPDATES, ""},
    {C_CONVERTING_UPDATES, ""},
    {C_TRUNCATING_UPDATES, ""},
    {C_CHANGED_ARRAY_SIZES, ""},
    {C_VARIABLE_ROWS, ""},
    /* These matter only to executions, and such a program is never run. */
    {C_FOREIGN_CALLS, ""},
    {C_STATEFUL_CALLS, ""},
    {C_TOO_MANY_STEPS, ""},
    {C_UNSET_MEMORY, ""},
    {C_UNORDERED_CALLS, ""},
};

static const char *words_of_trait(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(traits); i++)
        if (g_str_equal(traits[i].name, name))
            return traits[i].words;
    return NULL;
}

/* A feature counts only the calls by name. As a construct, it holds for any use of these functions,
 * such as one through a pointer. The first is no feature. */
static const struct {
    const char *name, *functions;
} families[] = {
    {"allocations", "malloc calloc realloc reallocarray aligned_alloc memalign posix_memalign "
                    "valloc pvalloc strdup strndup wcsdup "
                    "asprintf vasprintf getline getdelim realpath fopen* fdopen* tmpfile* popen "
                    "opendir __CPROVER_allocate"},
    {"thread_starts", "pthread_create thrd_create"},
    {"thread_calls", "pthread_*"},
};

static const char *functions_of_family(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        if (g_str_equal(families[i].name, name))
            return families[i].functions;
    return NULL;
}

bool c_construct_exists(const char *name)
{
    if (*name == '@')
        return is_c_identifier(name + 1);
    return c_feature_index(name) >= 0 || words_of_trait(name) || functions_of_family(name) ||
           find_aspect(name) < ASPECT_COUNT ||
           g_regex_match_simple("^\\w+\\*?\\(\\)\\z", name, G_REGEX_RAW, 0);
}

static gboolean fits(void *word, void *value, void *pattern)
{
    (void)value;
    return g_pattern_match_simple(pattern, word);
}

static bool holds(GHashTable *words, const char *pattern)
{
    return strchr(pattern, '*') ? g_hash_table_find(words, fits, (char *)pattern) != NULL
                                : g_hash_table_contains(words, pattern);
}

static bool may_use(const struct c_source *source, const char *construct)
{
    const char *words = words_of_trait(construct);
    g_autofree char *name = g_strndup(construct, strcspn(construct, C_LIBRARY_SUFFIX));
    g_autofree char *spellings =
        words ? g_strdup(words) : g_strconcat(name, " __builtin_", name, NULL);
    g_auto(GStrv) each = g_strsplit(spellings, " ", -1);
    for (char **word = each; *word; word++)
        if (holds(source->used, *word))
            return true;
    return false;
}

static bool uses(const struct c_task *task, const char *construct)
{
    return task->uses ? holds(task->uses, construct) : may_use(&task->source, construct);
}

static bool uses_any(const struct c_task *task, const char *functions)
{
    g_auto(GStrv) each = g_strsplit(functions, " ", -1);
    for (char **name = each; *name; name++) {
        g_autofree char *function = g_strconcat(*name, C_LIBRARY_SUFFIX, NULL);
        if (uses(task, function))
            return true;
    }
    return false;
}

bool c_goal_has(const struct c_goal *goal, const char *construct)
{
    const struct c_task *task = goal->task;
    if (*construct == '@')
        return g_hash_table_contains(task->source.used, construct + 1);
    if (find_aspect(construct) < ASPECT_COUNT)
        return has_aspect(goal, find_aspect(construct));
    const char *functions = functions_of_family(construct);
    if (functions && uses_any(task, functions))
        return true;
    int feature = c_feature_index(construct);
    if (feature < 0)
        return !functions && uses(task, construct);
    if (feature == C_entry_pointers && g_str_equal(task->question.entry, "main"))
        return false;
    if ((feature == C_entry_pointers || feature == C_main_pointers) &&
        task->source.entry_takes_nothing)
        return false;
    return goal->features[feature] > 0 || (task->unread && feature < C_PROGRAM_FEATURE_COUNT);
}
