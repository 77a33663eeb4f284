#include "c/task.h"

#include <errno.h>
#include <sodium.h>

/* The watched names start with these, and the harmless functions follow. */
enum name {
    ERROR_FUNCTION,
    REACH_ERROR,
    OLD_ERROR,
    ASSERT_FAIL,
    ASSERT,
    OLD_ASSERT,
    OWN_ASSERT,
    CBMC_ASSERT,
    CBMC_PRECONDITION,
    CBMC_POSTCONDITION,
    ESBMC_ASSERT,
    ASSUME,
    CBMC_ASSUME,
    ESBMC_ASSUME,
    EXIT,
    UNREACHABLE,
    ATOMIC,
    HARMLESS
};

static const char *const usual_names[HARMLESS] = {
    [ERROR_FUNCTION] = "",
    [REACH_ERROR] = PROPERTY_ERROR_FUNCTION,
    [OLD_ERROR] = "__VERIFIER_error",
    [ASSERT_FAIL] = "__assert_fail",
    [ASSERT] = "assert",
    [OLD_ASSERT] = "__VERIFIER_assert",
    [OWN_ASSERT] = "__vsel_assert", /* from vselctl's <assert.h> */
    [CBMC_ASSERT] = "__CPROVER_assert",
    [CBMC_PRECONDITION] = "__CPROVER_precondition",
    [CBMC_POSTCONDITION] = "__CPROVER_postcondition",
    [ESBMC_ASSERT] = "__ESBMC_assert",
    [ASSUME] = "__VERIFIER_assume",
    [CBMC_ASSUME] = "__CPROVER_assume",
    [ESBMC_ASSUME] = "__ESBMC_assume",
    [EXIT] = "exit",
    [UNREACHABLE] = "__builtin_unreachable",
    [ATOMIC] = "_Atomic",
};

static void hash_text(crypto_generichash_state *hash, const char *text)
{
    crypto_generichash_update(hash, (const uint8_t *)text, strlen(text) + 1);
}

/* The names of files are left out, so the same program has the same key in any folder. */
static void hash_units(crypto_generichash_state *hash, const struct c_source *source)
{
    const uint8_t *text = (const uint8_t *)source->text->str;
    const struct c_marker *markers = (const struct c_marker *)(void *)source->markers->data;
    for (uint32_t unit = 0, m = 0, at = 0; unit < source->unit_ends->len; unit++) {
        uint32_t end = g_array_index(source->unit_ends, uint32_t, unit);
        for (; m < source->markers->len && markers[m].offset < end; m++) {
            crypto_generichash_update(hash, text + at, markers[m].offset - at);
            crypto_generichash_update(hash, (const uint8_t *)&markers[m].file, sizeof(uint32_t));
            at = markers[m].offset + markers[m].length;
        }
        crypto_generichash_update(hash, text + at, end - at);
        hash_text(hash, "");
        at = end;
    }
    hash_text(hash, "");
}

const char *c_question_target(const struct c_question *question)
{
    static const char *const names[2][2] = {{"LP64", "ILP32"}, {"Arm LP64", "Arm ILP32"}};
    return names[question->arm][question->ilp32];
}

static void hash_question(crypto_generichash_state *hash, const struct c_task *task)
{
    hash_text(hash, c_question_target(&task->question));
    hash_text(hash, task->question.entry);
    for (size_t i = HARMLESS; i < task->watched->len; i++)
        hash_text(hash, task->watched->pdata[i]);
    hash_text(hash, "");
    for (size_t i = 0; i < task->inlined->len; i++)
        hash_text(hash, task->inlined->pdata[i]);
}

static void make_key(struct c_task *task)
{
    crypto_generichash_state hash;
    crypto_generichash_init(&hash, NULL, 0, KEY_BYTES);
    hash_units(&hash, &task->source);
    hash_question(&hash, task);
    crypto_generichash_final(&hash, task->key, KEY_BYTES);
}

int c_task_new(GString *text, GArray *unit_ends, const struct c_question *question,
               struct c_task **out, struct error *error)
{
    struct c_task *task = g_atomic_rc_box_new0(struct c_task);
    task->question = *question;
    task->names = g_string_chunk_new(64);
    c_sites_init(&task->sites);
    task->question.entry = g_string_chunk_insert(task->names, question->entry);
    g_snprintf(task->unwind_text, sizeof task->unwind_text, "%u", question->unwind);
    task->inlined = g_ptr_array_new();
    for (size_t i = 0; i < question->inlined_count; i++)
        g_ptr_array_add(task->inlined, g_string_chunk_insert(task->names, question->inlined[i]));
    task->question.inlined = (char *const *)task->inlined->pdata;
    task->watched = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    for (size_t i = 0; i < HARMLESS; i++)
        g_ptr_array_add(task->watched, (char *)usual_names[i]);
    if (question->error_function)
        task->question.error_function = task->watched->pdata[ERROR_FUNCTION] =
            g_string_chunk_insert(task->names, question->error_function);
    for (size_t i = 0; i < question->harmless_count; i++)
        g_ptr_array_add(task->watched, g_string_chunk_insert(task->names, question->harmless[i]));
    task->question.harmless = (char *const *)task->watched->pdata + HARMLESS;
    int r = c_source_scan(&task->source, text, unit_ends, (const char *const *)task->watched->pdata,
                          task->question.entry, error);
    if (r < 0) {
        c_task_unref(task);
        return r;
    }
    make_key(task);
    *out = task;
    return 0;
}

static void clear_task(void *data)
{
    struct c_task *task = data;
    g_free(task->goals);
    g_clear_pointer(&task->uses, g_hash_table_unref);
    g_free(task->unread);
    c_sites_done(&task->sites);
    g_clear_pointer(&task->contracts.assumed, g_ptr_array_unref);
    c_reach_done(&task->reach);
    c_source_done(&task->source);
    g_ptr_array_unref(task->inlined);
    g_ptr_array_unref(task->watched);
    g_string_chunk_free(task->names);
}

struct c_task *c_task_ref(const struct c_task *task)
{
    return g_atomic_rc_box_acquire((struct c_task *)task);
}

void c_task_unref(struct c_task *task)
{
    if (task)
        g_atomic_rc_box_release_full(task, clear_task);
}

static bool take_output(struct c_task *task, const char *printed)
{
    g_auto(GStrv) halves = g_strsplit(printed, C_EXTRACT_USES "\n", 2);
    if (g_strv_length(halves) < 2 || !c_features_parse(halves[0], task->features))
        return false;
    task->uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool fits = true;
    for (char *rest = halves[1], *line; fits && (line = strsep(&rest, "\n"));) {
        if (!task->obstacle && g_str_has_prefix(line, C_EXTRACT_OBSTACLE))
            task->obstacle = g_string_chunk_insert(task->names, line + strlen(C_EXTRACT_OBSTACLE));
        if (g_str_has_prefix(line, C_EXTRACT_SITE))
            fits = c_sites_read(&task->sites, line + strlen(C_EXTRACT_SITE), &task->source,
                                task->names);
        else
            g_hash_table_add(task->uses, g_strdup(line));
    }
    if (fits && c_sites_finish(&task->sites))
        return true;
    c_sites_done(&task->sites);
    c_sites_init(&task->sites);
    return false;
}

int c_task_take_features(struct c_task *task, const char *printed, struct error *error)
{
    g_autofree char *line = g_utf8_make_valid(printed, (gssize)strcspn(printed, "\n"));
    if (g_str_has_prefix(line, C_EXTRACT_NO_ENTRY))
        return error_set(error, -EINVAL, "%s", line + strlen(C_EXTRACT_NO_ENTRY));
    task->is_faulty = g_str_has_prefix(line, C_EXTRACT_FAULT);
    if (task->is_faulty)
        task->unread = g_strdup(line + strlen(C_EXTRACT_FAULT));
    else if (!take_output(task, printed))
        task->unread = g_strdup_printf("the feature extractor said: %.300s", line);
    return 0;
}

const char *c_unit_name(size_t unit)
{
    char name[32];
    g_snprintf(name, sizeof name, "unit%zu.i", unit + 1);
    return g_intern_string(name);
}

static const struct c_mention *mention_at(const struct c_task *task, size_t index)
{
    return &g_array_index(task->source.mentions, struct c_mention, index);
}

static bool is_named(const struct c_task *task, uint32_t name, enum name usual)
{
    return g_str_equal(task->watched->pdata[name], usual_names[usual]);
}

static bool is_defined(const struct c_task *task, uint32_t name)
{
    return g_hash_table_contains(task->source.defined, task->watched->pdata[name]);
}

static bool is_assertion(const struct c_task *task, uint32_t name)
{
    return (is_named(task, name, ASSERT) || is_named(task, name, OLD_ASSERT) ||
            (name >= OWN_ASSERT && name <= ESBMC_ASSERT)) &&
           !is_defined(task, name);
}

static bool is_assumption(const struct c_task *task, uint32_t name)
{
    return name >= ASSUME && name <= ESBMC_ASSUME && !is_defined(task, name);
}

bool c_mention_has_message(const struct c_mention *mention)
{
    return mention->name >= CBMC_ASSERT && mention->name <= ESBMC_ASSERT;
}

/* Whether a call of that function is what the property rules out. */
static bool is_target(const struct c_task *task, enum property property, uint32_t name)
{
    bool is_error = is_named(task, name, REACH_ERROR) || is_named(task, name, OLD_ERROR);
    if (name == UNREACHABLE)
        return c_goal_is_strict(&(struct c_goal){task, .property = property});
    if (property == PROPERTY_ASSERTIONS || property == PROPERTY_CONTRACTS)
        return is_error || is_named(task, name, ASSERT_FAIL) || is_assertion(task, name);
    if (property != PROPERTY_UNREACH_CALL)
        return false;
    /* Without a body, this one is taken to be the usual wrapper of the error function. */
    if (is_assertion(task, name) && is_named(task, name, OLD_ASSERT))
        return true;
    return task->question.error_function ? name == ERROR_FUNCTION : is_error;
}

static bool may_start_threads(const struct c_task *task)
{
    return task->unread || task->features[C_thread_starts] > 0 ||
           (task->features[C_indirect_calls] > 0 &&
            g_hash_table_contains(task->source.used, C_THREAD_START));
}

/* A failed assertion that the goal does not check ends the program, as it does in C. The first
 * violation on any path belongs to some goal, so the goals together miss none. */
enum c_rewrite c_goal_rewrite(const struct c_goal *goal, size_t index)
{
    const struct c_task *task = goal->task;
    const struct c_mention *mention = mention_at(task, index);
    uint32_t name = mention->name;
    if (mention->kind == C_MENTION_END)
        return goal->probe == C_PROBE_END ? C_VIOLATE : C_KEEP;
    if (mention->kind == C_MENTION_COMMA && !c_mention_has_message(mention))
        return C_KEEP;
    /* With one thread it means nothing, and not every verifier can read it. */
    if (name == ATOMIC)
        return mention->kind == C_MENTION_CLOSE || may_start_threads(task) ? C_KEEP : C_MAKE_PLAIN;
    if (name >= HARMLESS)
        return is_defined(task, name) || mention->kind == C_MENTION_CLOSE ||
                       mention->kind == C_MENTION_EMPTY
                   ? C_KEEP
                   : C_MAKE_INPUT;
    if (mention->kind == C_MENTION_DECLARATION || mention->kind == C_MENTION_OTHER)
        return C_KEEP;

    if (name >= ASSUME && name <= ESBMC_ASSUME)
        return is_assumption(task, name) ? C_STOP_UNLESS : C_KEEP;
    if (name == EXIT)
        return goal->probe == C_PROBE_END && !is_defined(task, name) ? C_VIOLATE : C_KEEP;
    if (goal->probe == C_PROBE_ASSERTIONS && is_assertion(task, name))
        return C_VIOLATE;

    size_t call = mention->kind == C_MENTION_CALL ? index : mention->call;
    bool target = is_target(task, goal->property, name);
    bool checked = target && call >= goal->first_call && call < goal->end_call;
    if (is_assertion(task, name))
        return checked ? C_VIOLATE_UNLESS : C_STOP_UNLESS;
    if (checked)
        return C_VIOLATE;
    return target || !is_defined(task, name) ? C_STOP : C_KEEP;
}

bool c_goal_target_escapes(const struct c_goal *goal)
{
    const struct c_task *task = goal->task;
    for (size_t i = 0; i < task->source.mentions->len; i++) {
        const struct c_mention *mention = mention_at(task, i);
        if (mention->kind == C_MENTION_OTHER && !is_assertion(task, mention->name) &&
            is_target(task, goal->property, mention->name))
            return true;
    }
    return false;
}

static bool asks_for_its_place(const struct c_source *source)
{
    static const char *const builtins[] = {"__builtin_LINE", "__builtin_COLUMN", "__builtin_FILE",
                                           "__builtin_FILE_NAME"};
    for (size_t i = 0; i < G_N_ELEMENTS(builtins); i++)
        if (g_hash_table_contains(source->used, builtins[i]))
            return true;
    return false;
}

/* It must change whenever a strict goal checks more, or the cache would serve the weaker proofs. */
enum { STRICT_CHECKS = 4 };

/* What a verifier gets in place of each reachable mention says which calls the goal checks. Code
 * that Clang has not read may be at fault anywhere. */
static void make_cache_keys(struct c_goal *goal)
{
    const struct c_task *task = goal->task;
    bool is_literal =
        task->unread || goal->property == PROPERTY_CONTRACTS || asks_for_its_place(&task->source);
    const uint8_t asked[] = {(uint8_t)goal->property, (uint8_t)goal->probe,
                             c_goal_is_strict(goal) ? STRICT_CHECKS : 0,
                             c_goal_target_escapes(goal)};
    crypto_generichash(goal->entry_key, KEY_BYTES, asked, sizeof asked, task->reach.entry_key,
                       KEY_BYTES);
    crypto_generichash_state hash;
    crypto_generichash_init(&hash, is_literal ? goal->key : task->reach.key, KEY_BYTES, KEY_BYTES);
    crypto_generichash_update(&hash, asked, sizeof asked);
    hash_question(&hash, task);
    for (size_t i = 0; i < task->reach.mentions->len; i++) {
        uint8_t rewrite =
            (uint8_t)c_goal_rewrite(goal, g_array_index(task->reach.mentions, uint32_t, i));
        crypto_generichash_update(&hash, &rewrite, 1);
    }
    crypto_generichash_final(&hash, goal->reach_key, KEY_BYTES);
}

static void complete_goal(struct c_goal *goal, size_t calls)
{
    const struct c_task *task = goal->task;
    memcpy(goal->features, task->features, sizeof goal->features);
    goal->features[C_property_type] = (float)goal->property;
    goal->features[C_ilp32] = task->question.ilp32;
    goal->features[C_checked_calls] = (float)calls;
    goal->features[C_unread] = task->unread ? 1 : 0.0F;

    const char *target =
        goal->property == PROPERTY_UNREACH_CALL ? task->watched->pdata[ERROR_FUNCTION] : "";
    g_autofree char *which =
        g_strdup_printf("%s %u/%u %s%.*s", property_name(goal->property), goal->number, goal->count,
                        target, (int)goal->probe, "??");
    crypto_generichash(goal->key, KEY_BYTES, (uint8_t *)which, strlen(which), task->key, KEY_BYTES);
    make_cache_keys(goal);
}

static void add_goals(struct c_task *task, enum property property)
{
    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < task->source.mentions->len; i++)
        if (mention_at(task, i)->kind == C_MENTION_CALL &&
            is_target(task, property, mention_at(task, i)->name))
            g_array_append_val(calls, i);

    uint32_t count = MAX(MIN(calls->len, task->question.most_goals), 1);
    task->goals = g_renew(struct c_goal, task->goals, task->goal_count + count);
    for (uint32_t k = 0; k < count; k++) {
        size_t first = (size_t)calls->len * k / count, end = (size_t)calls->len * (k + 1) / count;
        struct c_goal *goal = &task->goals[task->goal_count++];
        *goal = (struct c_goal){task,
                                property,
                                k ? g_array_index(calls, uint32_t, first) : 0,
                                end < calls->len ? g_array_index(calls, uint32_t, end) : UINT32_MAX,
                                k + 1,
                                .count = count};
        complete_goal(goal, end - first);
    }
}

static bool is_reached(const struct c_task *task, const char *function, const char *suffix)
{
    g_autofree char *word = g_strconcat(function, suffix, NULL);
    return !task->uses || g_hash_table_contains(task->uses, word);
}

static bool calls_any(const struct c_task *task, bool (*fits)(const struct c_task *, uint32_t))
{
    for (uint32_t name = 0; name < HARMLESS; name++)
        if (fits(task, name) &&
            g_hash_table_contains(task->source.used, task->watched->pdata[name]) &&
            is_reached(task, task->watched->pdata[name], C_LIBRARY_SUFFIX))
            return true;
    return false;
}

static bool is_error_call(const struct c_task *task, uint32_t name)
{
    return is_target(task, PROPERTY_ASSERTIONS, name) && !is_assertion(task, name);
}

static void add_probe(struct c_task *task, enum c_probe probe)
{
    struct c_goal *goal = &task->probes[task->probe_count++];
    *goal = (struct c_goal){task, PROPERTY_ASSERTIONS, 0, UINT32_MAX, 1, 1, .probe = probe};
    complete_goal(goal, 1);
}

/* Whether the probe would see every way in which the program is meant to end. */
static bool ends_plainly(const struct c_task *task)
{
    static const char *const other_ends[] = {"abort",      "_exit",        "_Exit",
                                             "quick_exit", "pthread_exit", "trap"};
    for (size_t i = 0; i < G_N_ELEMENTS(other_ends); i++)
        if (is_reached(task, other_ends[i], C_LIBRARY_SUFFIX))
            return false;
    return task->features[C_endless_loops] == 0;
}

/* It is normal that no run reaches an error function, or the end of a program that loops forever.
 */
static void add_probes(struct c_task *task)
{
    if (!calls_any(task, is_assumption) || task->source.first_clause)
        return;
    if (task->question.properties == 1U << PROPERTY_ASSERTIONS && calls_any(task, is_assertion) &&
        !calls_any(task, is_error_call))
        add_probe(task, C_PROBE_ASSERTIONS);
    if (ends_plainly(task))
        add_probe(task, C_PROBE_END);
}

static void take_contracts(struct c_task *task)
{
    g_autofree char *why =
        c_contracts_choose(&task->contracts, &task->source, task->uses, task->inlined,
                           task->question.properties >> PROPERTY_CONTRACTS & 1);
    if (why && !task->obstacle)
        task->obstacle = g_string_chunk_insert(task->names, why);
}

void c_task_split(struct c_task *task)
{
    c_reach_init(&task->reach, &task->source, task->question.entry);
    const GArray *obstacles = task->source.obstacles;
    for (size_t i = 0; !task->obstacle && i < obstacles->len; i++) {
        const struct c_obstacle *obstacle = &g_array_index(obstacles, struct c_obstacle, i);
        if (!obstacle->function || is_reached(task, obstacle->function, C_BODY_SUFFIX))
            task->obstacle = obstacle->why;
    }
    if (!task->obstacle && g_hash_table_contains(task->source.used, PROPERTY_EXCESS_PRECISION) &&
        (task->unread || task->features[C_float_operations] > 0))
        task->obstacle =
            "vsel cannot model this build's floating point, which keeps excess precision; "
            "build with -ffp-contract=off, and for 32 bits with -msse2 -mfpmath=sse";
    take_contracts(task);
    add_probes(task);
    for (enum property property = 0; property < PROPERTY_COUNT; property++)
        if (task->question.properties >> property & 1)
            add_goals(task, property);
}
