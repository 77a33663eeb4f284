#include "config/config.h"

#include "base/file.h"

#include <errno.h>
#include <uv.h>

#define AT(member) offsetof(struct settings, member)
#define YEAR_S 31536000

static const char *check_path(const char *text, const void *context)
{
    (void)context;
    return *text == '/' ? NULL : "a path that starts with /";
}

static const char *const cache_modes[] = {"off", "read", "write"};

static int parse_cache_mode(const char *text)
{
    for (int mode = 0; mode < (int)G_N_ELEMENTS(cache_modes); mode++)
        if (g_ascii_strcasecmp(text, cache_modes[mode]) == 0)
            return mode;
    /* That is what a program makes of `off` when it reads and writes YAML 1.1. */
    return g_ascii_strcasecmp(text, "false") == 0 ? FLEET_CACHE_OFF : -EINVAL;
}

enum fleet_cache_mode fleet_cache_mode(const struct fleet_settings *fleet)
{
    return fleet->cache ? (enum fleet_cache_mode)parse_cache_mode(fleet->cache) : FLEET_CACHE_OFF;
}

const char *fleet_cache_mode_name(enum fleet_cache_mode mode)
{
    return cache_modes[mode];
}

static const char *check_cache_mode(const char *text, const void *context)
{
    (void)context;
    return parse_cache_mode(text) < 0 ? "off, read or write" : NULL;
}

/* It becomes a part of the daemon's address at the broker. */
static const char *check_user(const char *text, const void *context)
{
    (void)context;
    return g_regex_match_simple("^[A-Za-z0-9_-]{1,64}\\z", text, G_REGEX_RAW, 0)
               ? NULL
               : "up to 64 letters, digits, _ and -";
}

#define IN_FLEET(member) offsetof(struct fleet_settings, member)

static const struct field fleet_fields[] = {
    {"url", FIELD_TEXT, .offset = IN_FLEET(url)},
    {"cache", FIELD_TEXT, IN_FLEET(cache), .check = check_cache_mode},
    {"offload", FIELD_FLAG, .offset = IN_FLEET(offload)},
    {"work", FIELD_FLAG, .offset = IN_FLEET(work)},
    {"cores", FIELD_COUNT, IN_FLEET(cores), .min = 1, .max = CONFIG_MAX_CORES},
    {"user", FIELD_TEXT, IN_FLEET(user), .check = check_user},
    {"password_file", FIELD_TEXT, .offset = IN_FLEET(password_file)},
    {"ca_file", FIELD_TEXT, .offset = IN_FLEET(ca_file)},
    {"publishers", FIELD_TEXTS, .offset = IN_FLEET(publishers)},
    {0},
};

const struct field settings_fields[] = {
    {"cores", FIELD_COUNT, AT(cores), .min = 1, .max = CONFIG_MAX_CORES},
    {"memory_mib", FIELD_COUNT, AT(memory_mib), .min = 16, .max = 1e9},
    {"run_memory_mib", FIELD_COUNT, AT(run_memory_mib), .min = 16, .max = 1e9},
    {"timeout_s", FIELD_NUMBER, AT(timeout_s), .max = YEAR_S},
    {"horizon_s", FIELD_NUMBER, AT(horizon_s), .min = 0.01, .max = YEAR_S},
    {"grace_s", FIELD_NUMBER, AT(grace_s), .max = YEAR_S},
    {"idle_exit_s", FIELD_NUMBER, AT(idle_exit_s), .min = 0.1, .max = YEAR_S},
    {"drain_s", FIELD_NUMBER, AT(drain_s), .max = 3600},
    /* The reader keeps positions in 32 bits. */
    {"max_input_mib", FIELD_COUNT, AT(max_input_mib), .min = 1, .max = 4095},
    {"max_nesting", FIELD_COUNT, AT(max_nesting), .min = 2, .max = 1e9},
    {"max_output_mib", FIELD_COUNT, AT(max_output_mib), .min = 1, .max = 4095},
    {"max_queued", FIELD_COUNT, AT(max_queued), .min = 1, .max = 1e6},
    {"max_connections", FIELD_COUNT, AT(max_connections), .min = 1, .max = 1e6},
    {"max_held_mib", FIELD_COUNT, AT(max_held_mib), .min = 1, .max = 1e8},
    {"max_processes", FIELD_COUNT, AT(max_processes), .min = 1, .max = 1e6},
    {"max_scratch_mib", FIELD_COUNT, AT(max_scratch_mib), .min = 1, .max = 1e8},
    {"cache_mib", FIELD_COUNT, AT(cache_mib), .max = 1e6},
    {"waiting_solvers", FIELD_COUNT, AT(waiting_solvers), .max = 1000},
    {"self_learning", FIELD_FLAG, .offset = AT(self_learning)},
    {"audit_cpu", FIELD_NUMBER, AT(audit_cpu), .min = 0.001, .max = 1000},
    {"audit_busy_share", FIELD_NUMBER, AT(audit_busy_share), .min = 0, .max = 0.5},
    {"audit_spool_mib", FIELD_COUNT, AT(audit_spool_mib), .min = 1, .max = 1e6},
    {"check_models", FIELD_FLAG, .offset = AT(check_models)},
    {"vet_solvers", FIELD_FLAG, .offset = AT(vet_solvers)},
    {"max_log_mib", FIELD_COUNT, AT(max_log_mib), .min = 1, .max = 1e8},
    {"cross_check", FIELD_FLAG, .offset = AT(cross_check)},
    {"builtin_solvers", FIELD_FLAG, .offset = AT(builtin_solvers)},
    {"builtin_selector", FIELD_FLAG, .offset = AT(builtin_selector)},
    {"solvers_off", FIELD_TEXTS, .offset = AT(solvers_off)},
    {"solvers_on", FIELD_TEXTS, .offset = AT(solvers_on)},
    {"sandbox", FIELD_FLAG, .offset = AT(sandbox)},
    {"sandbox_reads", FIELD_TEXTS, AT(sandbox_reads), .check = check_path},
    {"submit_group", FIELD_TEXT, .offset = AT(submit_group)},
    {"admin_group", FIELD_TEXT, .offset = AT(admin_group)},
    {"fleet", FIELD_GROUP, AT(fleet), .fields = fleet_fields},
    {0},
};

static struct settings default_settings(bool system)
{
    uint64_t memory = uv_get_total_memory();
    uint64_t allowed = uv_get_constrained_memory();
    if (allowed && allowed < memory)
        memory = allowed;
    return (struct settings){
        .cores = uv_available_parallelism(),
        .memory_mib = (unsigned)(memory / MIB * 3 / 4),
        .horizon_s = 60,
        .grace_s = 1,
        .idle_exit_s = 600,
        .drain_s = system ? 20 : 0,
        .max_input_mib = 1024,
        .max_nesting = 1000000,
        .max_output_mib = 256,
        .max_queued = 1024,
        .max_connections = 1024,
        .max_processes = 256,
        .max_scratch_mib = 4096,
        .cache_mib = 512,
        .waiting_solvers = 8,
        .self_learning = true,
        .audit_cpu = 1,
        .audit_busy_share = 0.05,
        .audit_spool_mib = 256,
        .vet_solvers = true,
        .check_models = true,
        .max_log_mib = 1000,
        .builtin_solvers = true,
        .builtin_selector = true,
        .sandbox = true,
        .fleet.cores = 64,
        .submit_group = system ? "vsel" : NULL,
        .admin_group = system ? "vsel-admin" : NULL,
    };
}

static void free_solver(void *profile)
{
    solver_done(profile);
    g_free(profile);
}

static int check_names(const struct config *config, struct error *error)
{
    g_autoptr(GPtrArray) configurations = configurations_all(config);
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < configurations->len; i++) {
        const struct configuration *configuration = configurations->pdata[i];
        const char *other = g_hash_table_lookup(paths, configuration->name);
        if (other)
            return error_set(error, -EINVAL, "%s:%u: %s: \"%s\" is already a solver in %s",
                             configuration->solver->path, configuration->line,
                             configuration == &configuration->solver->base ? "name"
                             : configuration->in_grid                      ? "grid.axes"
                                                                           : "variants.name",
                             configuration->name, other);
        g_hash_table_insert(paths, (char *)configuration->name,
                            (char *)configuration->solver->path);
    }
    return 0;
}

/* One of the first `replaceable` profiles gives way to a new one of its name. */
static int load_profile(struct config *config, const struct config_source *source, const char *path,
                        size_t *replaceable, struct error *error)
{
    struct solver *solver = g_new0(struct solver, 1);
    g_ptr_array_add(config->solvers, solver);
    solver->path = g_strdup(path);
    g_ptr_array_add(config->memory, (char *)solver->path);
    g_autoptr(GString) text = g_string_new(NULL);
    int r = file_read(path, SCHEMA_MAX_BYTES, text, error);
    if (r < 0 || (r = profile_parse(solver, text, &source->context, config->memory, error)) < 0)
        return r;

    for (unsigned i = 0; i < *replaceable; i++) {
        const struct solver *old = config->solvers->pdata[i];
        if (old->base.name == solver->base.name) {
            g_ptr_array_remove_index(config->solvers, i);
            --*replaceable;
            break;
        }
    }
    return 0;
}

static int load_profiles(struct config *config, const struct config_source *source,
                         const char *folder, struct error *error)
{
    g_autoptr(GPtrArray) paths = NULL;
    int r = file_list(folder, &paths, error);
    size_t replaceable = config->solvers->len;
    for (size_t i = 0; r == 0 && i < paths->len; i++) {
        g_autofree char *lower = g_ascii_strdown(paths->pdata[i], -1);
        if (g_str_has_suffix(lower, ".yaml") || g_str_has_suffix(lower, ".yml"))
            r = load_profile(config, source, paths->pdata[i], &replaceable, error);
    }
    return r;
}

static void make_absolute(struct config *config, const char **path, const char *folder)
{
    if (!*path)
        return;
    *path = g_canonicalize_filename(*path, folder);
    g_ptr_array_add(config->memory, (char *)*path);
}

static int load(struct config *config, const struct config_source *source, struct error *error)
{
    struct schema schema = {settings_fields, .memory = config->memory};
    int r = schema_load(&schema, source->path, &config->settings, error);
    if (r < 0 && !(r == -ENOENT && source->optional))
        return r;
    if (!config->settings.max_held_mib)
        config->settings.max_held_mib =
            3 * config->settings.max_input_mib + config->settings.max_output_mib;

    if (config->settings.builtin_solvers) {
        r = load_profiles(config, source, source->builtin_profiles, error);
        if (r < 0)
            return r;
    }
    g_autofree char *folder = g_path_get_dirname(source->path);
    make_absolute(config, &config->settings.fleet.password_file, folder);
    make_absolute(config, &config->settings.fleet.ca_file, folder);
    g_autofree char *own = g_build_filename(folder, "solvers", NULL);
    if (g_file_test(own, G_FILE_TEST_IS_DIR)) {
        r = load_profiles(config, source, own, error);
        if (r < 0)
            return r;
    }
    for (size_t i = 0; i < config->solvers->len; i++)
        ((struct solver *)config->solvers->pdata[i])->index = i;
    return check_names(config, error);
}

int config_load(const struct config_source *source, struct config **out, struct error *error)
{
    struct config *config = g_atomic_rc_box_new0(struct config);
    config->settings = default_settings(source->system);
    config->solvers = g_ptr_array_new_with_free_func(free_solver);
    config->memory = g_ptr_array_new_with_free_func(g_free);
    int r = load(config, source, error);
    if (r < 0)
        config_unref(config);
    else
        *out = config;
    return r;
}

struct config *config_ref(struct config *config)
{
    return g_atomic_rc_box_acquire(config);
}

static void clear_config(void *data)
{
    struct config *config = data;
    g_ptr_array_unref(config->solvers);
    g_ptr_array_unref(config->memory);
    g_strfreev(config->sandbox);
}

void config_unref(struct config *config)
{
    g_atomic_rc_box_release_full(config, clear_config);
}

GPtrArray *configurations_all(const struct config *config)
{
    GPtrArray *configurations = g_ptr_array_new();
    for (size_t p = 0; p < config->solvers->len; p++) {
        const struct solver *solver = config->solvers->pdata[p];
        for (size_t s = 0; s < solver_configuration_count(solver); s++)
            g_ptr_array_add(configurations,
                            (struct configuration *)solver_configuration(solver, s));
    }
    return configurations;
}

const struct configuration *configuration_find(const struct config *config, const char *name)
{
    for (size_t p = 0; p < config->solvers->len; p++) {
        const struct solver *solver = config->solvers->pdata[p];
        const struct configuration *tuned = search_space_find(solver, name);
        if (tuned)
            return tuned;
    }
    for (size_t p = 0; p < config->solvers->len; p++) {
        const struct solver *solver = config->solvers->pdata[p];
        for (size_t i = 0; i < solver_configuration_count(solver); i++)
            if (g_ascii_strcasecmp(solver_configuration(solver, i)->name, name) == 0)
                return solver_configuration(solver, i);
    }
    return NULL;
}

/* Why the solver must not run although solvers_off does not name it, or NULL. */
static const char *find_ban(const struct config *config, const struct solver *solver)
{
    const struct settings *settings = &config->settings;
    if (solver->verifier.runs_program && !config->is_confined)
        return "it runs the programs that it is given, which needs the whole sandbox";
    if (patterns_match(&settings->solvers_on, solver->base.name, NULL))
        return NULL;
    if (solver->verifier.runs_program && settings_are_shared(settings))
        return "it runs the programs that users send; to allow that on a shared server, add it to "
               "the setting solvers_on";
    return solver->untried ? "its profile has not been tested with the real program; to use it, "
                             "add it to the setting solvers_on"
                           : NULL;
}

bool config_allows(const struct config *config, const struct solver *solver)
{
    return !patterns_match(&config->settings.solvers_off, solver->base.name, NULL) &&
           !find_ban(config, solver);
}

static bool offers(const struct solver *solver, const char *word)
{
    g_auto(GStrv) words = g_strsplit_set(solver->offers ? solver->offers : "", " \t\r\n,", -1);
    return g_strv_contains((const char *const *)words, word);
}

bool configuration_is_off(const struct config *config, const struct configuration *configuration)
{
    const struct texts *off = &config->settings.solvers_off;
    return patterns_match(off, configuration->name, NULL) ||
           patterns_match(off, configuration->solver->base.name, NULL);
}

const char *configuration_left_out(const struct config *config,
                                   const struct configuration *configuration)
{
    if (configuration_is_off(config, configuration))
        return "switched off by the setting solvers_off";
    if (find_ban(config, configuration->solver))
        return find_ban(config, configuration->solver);
    for (size_t i = 0; !configuration->solver->left_out && i < configuration->needs.count; i++)
        if (!offers(configuration->solver, configuration->needs.items[i]))
            return "the installed program does not offer what it needs";
    for (size_t i = 0; !configuration->solver->left_out && i < configuration->recipe.count; i++)
        if (!solver_is_within(configuration->solver, configuration->recipe.choices[i]->versions))
            return "one of its choices is not for the installed version";
    return configuration->solver->left_out;
}

GPtrArray *configurations_usable(const struct config *config, enum kind kind, bool with_grids)
{
    GPtrArray *usable = g_ptr_array_new();
    g_autoptr(GPtrArray) configurations = configurations_all(config);
    for (size_t i = 0; i < configurations->len; i++) {
        const struct configuration *configuration = configurations->pdata[i];
        if ((kind == KIND_COUNT || configuration->solver->kind == kind) &&
            (with_grids || !configuration->in_grid) &&
            !configuration_left_out(config, configuration))
            g_ptr_array_add(usable, configurations->pdata[i]);
    }
    return usable;
}
