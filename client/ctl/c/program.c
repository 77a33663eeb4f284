#include "client/ctl/c/program.h"

#include "base/file.h"
#include "base/property.h"
#include "client/ctl/c/compile_commands.h"
#include "client/ctl/c/preprocess.h"
#include "client/ctl/c/task_file.h"

#include <errno.h>
#include <glob.h>

#define MAX_COMMANDS_BYTES ((size_t)1 << 30)

struct loader {
    struct cli *cli;
    struct program *program;
    unsigned wanted;  /* a bit for each property to check */
    unsigned offered; /* a bit for each that the task definition lists */
    const char *expected[PROPERTY_COUNT];
};

static bool ends_with(const char *path, const char *suffix)
{
    size_t length = strlen(path);
    return length > strlen(suffix) &&
           g_ascii_strcasecmp(path + length - strlen(suffix), suffix) == 0;
}

bool program_is_definition(const char *path)
{
    return ends_with(path, ".yml") || ends_with(path, ".yaml");
}

bool program_is_source(const char *path)
{
    return ends_with(path, ".c") || ends_with(path, ".i");
}

static void *keep(struct program *program, void *memory)
{
    g_ptr_array_add(program->memory, memory);
    return memory;
}

/* Reads a .prp file. It does not override an entry or error function that is set already. */
static int read_specification(struct loader *l, const char *path, unsigned *properties,
                              struct error *error)
{
    Vsel__Task *task = &l->program->task;
    g_autoptr(GString) text = g_string_new(NULL);
    struct specification read = {0};
    int r = file_read(path, SCHEMA_MAX_BYTES, text, error);
    if (r == 0 && strlen(text->str) < text->len)
        return error_set(error, -EINVAL, "%s has zero bytes, as UTF-16 has; save it as UTF-8",
                         path);
    if (r == 0 && (r = specification_parse(path, text->str, &read, error)) == 0) {
        *properties = read.properties;
        if (!*task->function)
            task->function = keep(l->program, g_strdup(read.entry));
        if (!*task->error_function && read.error_function)
            task->error_function = keep(l->program, g_strdup(read.error_function));
    }
    specification_done(&read);
    return r;
}

static int take_property(struct loader *l, const char *given, struct error *error)
{
    unsigned properties = 0;
    if (ends_with(given, ".prp")) {
        int r = read_specification(l, given, &properties, error);
        l->wanted |= properties;
        return r;
    }
    g_auto(GStrv) names = g_strsplit(given, ",", -1);
    for (char **name = names; *name; name++) {
        int property = property_parse(g_strstrip(*name));
        if (property < 0)
            return error_set(error, -EINVAL,
                             "the property must be a .prp file, or %s, not \"%.100s\"",
                             PROPERTY_NAMES, *name);
        l->wanted |= 1U << property;
    }
    return 0;
}

/* A definition may name its files by shell patterns. */
static int add_inputs(struct loader *l, const char *folder, const char *pattern,
                      struct error *error)
{
    g_autofree char *path = g_path_is_absolute(pattern) || g_str_equal(folder, ".")
                                ? g_strdup(pattern)
                                : g_build_filename(folder, pattern, NULL);
    glob_t found = {0};
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        g_ptr_array_add(l->program->files, g_steal_pointer(&path));
    else if (glob(path, 0, NULL, &found) != 0)
        return error_set(error, -ENOENT, "input_files: there is no file %s", path);
    for (size_t i = 0; i < found.gl_pathc; i++)
        g_ptr_array_add(l->program->files, g_strdup(found.gl_pathv[i]));
    globfree(&found);
    return 0;
}

/* Reads a property file that a task definition lists. A goal such as test coverage is skipped.
 * Errors are ignored if the user has chosen the properties with --property. */
static int offer_property(struct loader *l, const char *folder, const struct task_property *listed,
                          struct error *error)
{
    g_autofree char *path = g_path_is_absolute(listed->file)
                                ? g_strdup(listed->file)
                                : g_build_filename(folder, listed->file, NULL);
    unsigned properties = 0;
    int r = read_specification(l, path, &properties, error);
    for (enum property property = 0; property < PROPERTY_COUNT; property++)
        if (properties == 1U << property)
            l->expected[property] = listed->expected;
    l->offered |= properties;
    return r < 0 && !l->wanted && (r != -ENOTSUP || listed->expected) ? r : 0;
}

static int read_definition(struct loader *l, const char *path, struct error *error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct task_file file;
    int r = file_read(path, SCHEMA_MAX_BYTES, text, error);
    if (r < 0 || (r = task_file_parse(path, text, &file, l->program->memory, error)) < 0)
        return r;
    g_autofree char *folder = g_path_get_dirname(path);
    for (size_t i = 0; r == 0 && i < file.inputs.count; i++)
        r = add_inputs(l, folder, file.inputs.items[i], error);
    for (size_t i = 0; r == 0 && i < file.properties.count; i++)
        r = offer_property(l, folder, (struct task_property *)file.properties.items + i, error);
    if (r < 0)
        return error_set(error, r, "%s: %s", path, error->message);
    if (!l->wanted && !l->offered)
        return error_set(error, -EINVAL,
                         "%s lists no property that vsel checks; --property names one", path);
    if (!*l->program->task.data_model) /* definitions older than the key data_model meant 32 bits */
        l->program->task.data_model = (char *)(file.data_model ? file.data_model : "ILP32");
    return 0;
}

static void set_goals(struct loader *l)
{
    Vsel__Task *task = &l->program->task;
    task->goals = keep(l->program, g_new(Vsel__Goal *, PROPERTY_COUNT));
    for (enum property property = 0; property < PROPERTY_COUNT; property++) {
        if (!(l->wanted >> property & 1))
            continue;
        Vsel__Goal *goal = task->goals[task->n_goals++] = keep(l->program, g_new(Vsel__Goal, 1));
        vsel__goal__init(goal);
        goal->property = (char *)property_name(property);
        goal->expected = (char *)l->expected[property];
    }
}

static int find_command(struct cli *cli, const char *file, struct compile_command *command,
                        struct error *error)
{
    if (!cli->compile_commands) {
        const char *given = cli->options.c.compile_commands;
        g_autofree char *path = g_build_filename(
            given, g_file_test(given, G_FILE_TEST_IS_DIR) ? "compile_commands.json" : NULL, NULL);
        g_autoptr(GString) text = g_string_new(NULL);
        int r = file_read(path, MAX_COMMANDS_BYTES, text, error);
        if (r < 0 || (r = compile_commands_parse(path, text, &cli->compile_commands, error)) < 0)
            return r;
    }
    return compile_commands_find(cli->compile_commands, file, command, error);
}

static bool checks_assertions(const struct loader *l)
{
    return l->wanted & (1U << PROPERTY_ASSERTIONS | 1U << PROPERTY_CONTRACTS);
}

static void add_options(const struct loader *l, GPtrArray *flags, bool runs_elsewhere)
{
    for (char **folder = l->cli->options.c.includes; folder && *folder; folder++) {
        g_ptr_array_add(flags, g_strdup("-I"));
        g_ptr_array_add(flags, runs_elsewhere ? g_canonicalize_filename(*folder, NULL)
                                              : g_strdup(*folder));
    }
    for (char **macro = l->cli->options.c.defines; macro && *macro; macro++) {
        g_ptr_array_add(flags, g_strdup("-D"));
        g_ptr_array_add(flags, g_strdup(*macro));
    }
    /* A release build's -DNDEBUG would remove the assertions. Flags given through -Wp are read
     * last, so it is undefined in both ways. */
    if (checks_assertions(l)) {
        g_ptr_array_add(flags, g_strdup("-UNDEBUG"));
        g_ptr_array_add(flags, g_strdup("-Wp,-UNDEBUG"));
    }
}

/* The first file sets the target, except that --data-model overrides the size on x86. */
static int agree_on_target(Vsel__Task *task, const char *file, struct preprocessing *how,
                           struct error *error)
{
    const char *architecture = how->arm ? "arm" : "x86";
    if (!*task->data_model)
        task->data_model = (char *)(how->ilp32 ? "ILP32" : "LP64");
    if (!*task->architecture)
        task->architecture = (char *)architecture;
    bool ilp32 = g_ascii_strcasecmp(task->data_model, "ILP32") == 0;
    if (!g_str_equal(task->architecture, architecture) || (how->arm && how->ilp32 != ilp32))
        return error_set(
            error, -EINVAL, "%s is built for %s with %s, but the program is for %s with %s", file,
            architecture, how->ilp32 ? "ILP32" : "LP64", task->architecture, task->data_model);
    how->ilp32 = ilp32;
    return 0;
}

static int add_unit(struct loader *l, const char *file, GString *text, struct error *error)
{
    Vsel__Task *task = &l->program->task;
    struct compile_command command = {0};
    int r = l->cli->options.c.compile_commands ? find_command(l->cli, file, &command, error) : 0;
    if (r < 0)
        return r;
    if (!command.flags)
        command.flags = g_ptr_array_new_with_free_func(g_free);
    add_options(l, command.flags, command.folder);
    struct preprocessing how = {command.compiler ? command.compiler : "gcc", command.folder,
                                command.flags, .refuse_annotations = checks_assertions(l),
                                .max_bytes = l->cli->channel.welcome->welcome->max_input_bytes};
    if (command.compiler && (r = preprocess_find_target(&how, error)) < 0)
        error_describe(error, "%s: %s", file, error->message);
    else
        r = agree_on_target(task, file, &how, error);
    size_t before = text->len;
    if (r == 0)
        r = preprocess(file, &how, text, error);
    task->unit_bytes[task->n_unit_bytes++] = (uint32_t)(text->len - before);
    compile_command_done(&command);
    return r;
}

static int find_sources(struct loader *l, const char *path, struct error *error)
{
    if (program_is_definition(path))
        return read_definition(l, path, error);
    if (!l->cli->linked_files) {
        g_ptr_array_add(l->program->files, g_strdup(path));
        return 0;
    }
    for (size_t i = 0; i < l->cli->linked_files->len; i++)
        g_ptr_array_add(l->program->files, g_strdup(l->cli->linked_files->pdata[i]));
    return 0;
}

int program_load(struct cli *cli, const char *path, const char *property, struct program *program,
                 GString *text, struct error *error)
{
    *program = (struct program){VSEL__TASK__INIT, g_ptr_array_new_with_free_func(g_free),
                                g_ptr_array_new_with_free_func(g_free)};
    const struct c_options *options = &cli->options.c;
    Vsel__Task *task = &program->task;
    task->function = options->function ? options->function : task->function;
    task->data_model = options->data_model ? options->data_model : task->data_model;
    task->harmless = options->harmless;
    task->n_harmless = cli_count(options->harmless);
    task->inlined = options->inlined;
    task->n_inlined = cli_count(options->inlined);
    task->parts = (uint32_t)options->parts;
    task->unwind = (uint32_t)options->unwind;
    task->witness = options->witness && !program_is_definition(options->witness);

    struct loader l = {cli, .program = program};
    int r = property ? take_property(&l, property, error) : 0;
    for (size_t i = 0; r == 0 && !property && i < cli_count(options->properties); i++)
        r = take_property(&l, options->properties[i], error);
    if (r < 0 || (r = find_sources(&l, path, error)) < 0)
        return r;
    for (char **file = options->with; file && *file; file++)
        g_ptr_array_add(program->files, g_strdup(*file));
    l.wanted = l.wanted ? l.wanted : l.offered;
    set_goals(&l);
    l.wanted = l.wanted ? l.wanted : PROPERTIES_BY_DEFAULT;
    task->unit_bytes = keep(program, g_new(uint32_t, program->files->len));
    for (size_t i = 0; r == 0 && i < program->files->len; i++)
        r = add_unit(&l, program->files->pdata[i], text, error);
    return r;
}

void program_done(struct program *program)
{
    g_clear_pointer(&program->files, g_ptr_array_unref);
    g_clear_pointer(&program->memory, g_ptr_array_unref);
}
