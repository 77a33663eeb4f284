#include "smt/task.h"

#include "smt/eligibility.h"

enum { MAX_OPTION_NAME = 200 };

/* What holds at one point of the script. */
struct reading {
    struct smt_task *task;
    GHashTable *option_values;
    bool print_success;
    double limit_s;
    bool logic_set;
    bool logic_varies;
    size_t last_reset;
    bool following_up; /* since the last check, there have been only queries */
};

/* Ends the script before `command`. */
__attribute__((format(printf, 3, 4))) static bool
refuse(struct smt_task *task, const struct smt_command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_free(task->fault);
    task->fault = g_strdup_printf("line %u: %s", command->line, what);
    return false;
}

static bool is_plain_name(const char *name, size_t max_length)
{
    size_t length = strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "~!@$%^&*_-+=<>.?/");
    return length > 0 && length < max_length && !name[length];
}

static void free_option(void *data)
{
    struct smt_option *option = data;
    g_free(option->name);
    g_free(option);
}

static bool read_option(struct reading *reading, const struct smt_command *command)
{
    struct smt_task *task = reading->task;
    g_autofree char *keyword = smt_script_atom(task->script, command, 1);
    g_autofree char *value = smt_script_atom(task->script, command, 2);
    g_autofree char *extra = smt_script_atom(task->script, command, 3);
    if (!keyword || keyword[0] != ':' || !is_plain_name(keyword + 1, MAX_OPTION_NAME) || extra)
        return refuse(task, command, "expected (set-option :name value)");

    struct smt_option *option = g_hash_table_lookup(task->options, keyword + 1);
    if (!option) {
        option = g_new(struct smt_option, 1);
        *option = (struct smt_option){g_strdup(keyword + 1),
                                      smt_option_classify(task->config, keyword + 1)};
        g_hash_table_insert(task->options, option->name, option);
    }
    if (!value)
        return true;
    if (g_str_equal(option->name, "print-success"))
        reading->print_success = g_str_equal(value, "true");
    if (option->class == SMT_OPTION_LIMIT) {
        guint64 ms;
        if (!g_ascii_string_to_unsigned(value, 10, 0, G_MAXUINT64, &ms, NULL))
            return refuse(task, command, "%s takes a whole number of milliseconds", keyword);
        reading->limit_s = (double)ms / 1000;
    }
    g_hash_table_insert(reading->option_values, g_steal_pointer(&keyword), g_steal_pointer(&value));
    return true;
}

/* The solver may never have seen the option, so vsel answers for those that the script set. */
static void read_get_option(struct reading *reading, struct smt_command *command)
{
    g_autofree char *keyword = smt_script_atom(reading->task->script, command, 1);
    const char *value = keyword ? g_hash_table_lookup(reading->option_values, keyword) : NULL;
    if (value) {
        command->effect = SMT_LOCAL;
        g_hash_table_insert(reading->task->known_replies, command, g_strdup(value));
    }
}

static bool read_logic(struct reading *reading, const struct smt_command *command)
{
    struct smt_task *task = reading->task;
    g_autofree char *logic = smt_script_atom(task->script, command, 1);
    if (!logic || !is_plain_name(logic, SMT_MAX_LOGIC))
        return refuse(task, command, "expected (set-logic NAME)");
    reading->logic_varies |= *task->logic && !g_str_equal(task->logic, logic);
    reading->logic_set = true;
    g_strlcpy(task->logic, logic, SMT_MAX_LOGIC);
    return true;
}

static bool read_echo(struct smt_task *task, const struct smt_command *command)
{
    g_autofree char *text = smt_script_atom(task->script, command, 1);
    return text || refuse(task, command, "expected (echo \"text\")");
}

/* Tactics and the like take options too, and some of those name files. */
static bool check_keywords(struct smt_task *task, const struct smt_command *command)
{
    struct smt_lexer lexer = smt_script_reread(task->script, command);
    while (lexer.at < command->end) {
        struct smt_token token = smt_lexer_next(&lexer);
        if (token.kind != SMT_KEYWORD)
            continue;
        g_autofree char *name =
            g_strndup(lexer.text + token.start + 1, MIN(token.length - 1, MAX_OPTION_NAME));
        if (!is_plain_name(name, MAX_OPTION_NAME) ||
            smt_option_classify(task->config, name) == SMT_OPTION_IGNORED)
            return refuse(task, command, "the option :%s is refused inside a command", name);
    }
    return true;
}

static bool read_own_command(struct smt_task *task, struct smt_command *command)
{
    g_autofree char *name = smt_script_atom(task->script, command, 0);
    if (g_str_equal(name, "include"))
        return refuse(task, command, "include is refused: vsel opens no file that a script names");

    int effect = -1;
    for (size_t i = 0; effect < 0 && i < task->config->profiles->len; i++)
        effect = smt_own_command_effect(task->config->profiles->pdata[i], name);
    if (effect < 0)
        return refuse(task, command, "%.60s is not a command of SMT-LIB or of any solver's profile",
                      name);
    if (!check_keywords(task, command))
        return false;
    command->effect = (uint8_t)effect;
    if (!g_hash_table_contains(task->own_commands, name))
        g_hash_table_insert(task->own_commands, g_steal_pointer(&name), command);
    return true;
}

static bool read_command(struct reading *reading, size_t index)
{
    struct smt_command *command = smt_script_command(reading->task->script, index);
    command->acknowledged = reading->print_success;
    switch (command->kind) {
    case SMT_SET_OPTION: {
        bool good = read_option(reading, command);
        command->acknowledged = reading->print_success;
        return good;
    }
    case SMT_GET_OPTION:
        read_get_option(reading, command);
        return true;
    case SMT_SET_LOGIC:
        return read_logic(reading, command);
    case SMT_ECHO:
        return read_echo(reading->task, command);
    case SMT_OWN_COMMAND:
        return read_own_command(reading->task, command);
    case SMT_RESET:
        g_hash_table_remove_all(reading->option_values);
        reading->print_success = reading->logic_set = false;
        reading->limit_s = 0;
        return true;
    default:
        return true;
    }
}

static void extend_steps(struct reading *reading, size_t index)
{
    GArray *steps = reading->task->steps;
    const struct smt_command *command = smt_script_command(reading->task->script, index);
    struct smt_step *last = steps->len ? &g_array_index(steps, struct smt_step, steps->len - 1) : 0;
    size_t first = last ? last->end : 0;

    if (command->effect == SMT_CHECK) {
        struct smt_step step = {first, index, index + 1, reading->last_reset, reading->limit_s};
        g_array_append_val(steps, step);
        reading->logic_varies |= !reading->logic_set;
        reading->following_up = true;
    } else if (command->effect == SMT_STATE && command->kind != SMT_SET_OPTION) {
        reading->following_up = false;
        if (command->kind == SMT_RESET)
            reading->last_reset = index;
    } else if (last && reading->following_up) {
        last->end = index + 1;
    }
}

static void find_steps(struct smt_task *task)
{
    g_autoptr(GHashTable) values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct reading reading = {.task = task, .option_values = values};
    size_t count = 0;
    for (; count < task->script->commands->len && read_command(&reading, count); count++)
        extend_steps(&reading, count);
    if (task->steps->len)
        g_array_index(task->steps, struct smt_step, task->steps->len - 1).end = count;

    if (reading.logic_varies || !*task->logic || smt_logic_is_open(task->logic))
        g_strlcpy(task->logic, task->inferred_logic, SMT_MAX_LOGIC);
}

struct smt_task *smt_task_new(struct smt_script *script, const struct config *config,
                              const struct solver *only)
{
    smt_script_read(script, true);
    struct smt_task *task = g_new(struct smt_task, 1);
    *task = (struct smt_task){
        .script = script,
        .features = smt_features(&script->walker.tally),
        .config = config,
        .steps = g_array_new(FALSE, FALSE, sizeof(struct smt_step)),
        .fault = g_strdup(script->fault),
        .options = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_option),
        .own_commands = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .known_replies = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .candidates = g_array_new(FALSE, FALSE, sizeof(struct smt_candidate)),
    };
    smt_infer_logic(&script->walker.tally, task->inferred_logic);
    find_steps(task);
    smt_choose_candidates(task, only);
    return task;
}

void smt_task_free(struct smt_task *task)
{
    if (!task)
        return;
    smt_script_free(task->script);
    g_free(task->features);
    g_array_unref(task->steps);
    g_free(task->fault);
    g_hash_table_unref(task->options);
    g_hash_table_unref(task->own_commands);
    g_hash_table_unref(task->known_replies);
    g_array_unref(task->candidates);
    g_free(task);
}

const struct smt_option *smt_task_option(const struct smt_task *task,
                                         const struct smt_command *command)
{
    g_autofree char *keyword = smt_script_atom(task->script, command, 1);
    return g_hash_table_lookup(task->options, keyword + 1);
}

bool smt_task_is_incremental(const struct smt_task *task)
{
    const uint32_t *counts = task->script->walker.tally.commands;
    return task->steps->len > 1 || counts[SMT_PUSH] || counts[SMT_POP] ||
           counts[SMT_RESET_ASSERTIONS] || counts[SMT_GET_UNSAT_ASSUMPTIONS];
}

bool smt_logic_is_open(const char *logic)
{
    return g_str_equal(logic, "ALL") || g_str_equal(logic, "ALL_SUPPORTED");
}
