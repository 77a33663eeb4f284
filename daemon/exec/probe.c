#include "exec/probe.h"

#include "base/clock.h"
#include "base/nesting.h"
#include "base/paths.h"
#include "exec/spawn.h"

#include <poll.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_S = 5, MAX_SAID_BYTES = 16384 };

/* Each solver is probed on a thread of its own, since some programs take long to start. */
struct probing {
    const struct config *config;
    struct solver *solver;
    GPtrArray *texts; /* for the config to keep */
    GThread *thread;
};

static const char *keep(struct probing *probing, char *text)
{
    g_ptr_array_add(probing->texts, text);
    return text;
}

/* Collects both outputs until the program ends, says too much or takes too long. */
static void listen_to(const struct spawned *spawned, GString *said)
{
    struct pollfd outputs[] = {{.fd = spawned->output, .events = POLLIN},
                               {.fd = spawned->diagnostics, .events = POLLIN}};
    double deadline = clock_now_s() + PATIENCE_S;
    while ((outputs[0].fd >= 0 || outputs[1].fd >= 0) && said->len < MAX_SAID_BYTES &&
           clock_now_s() < deadline) {
        poll(outputs, 2, 100);
        for (size_t i = 0; i < 2; i++) {
            char bytes[4096];
            ssize_t got = outputs[i].revents ? read(outputs[i].fd, bytes, sizeof bytes) : -1;
            if (got == 0)
                outputs[i].fd = -1;
            else if (got > 0)
                g_string_append_len(said, bytes, got);
        }
    }
}

static int ask(const struct config *config, const char *program, const struct texts *flags,
               GString *said, struct error *error)
{
    g_autoptr(GPtrArray) command = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    g_ptr_array_add(command, (char *)program);
    texts_append(command, flags);

    g_autofree char *supervisor = path_helper("vsel-supervise");
    struct spawned spawned;
    int r =
        spawn_supervised(supervisor, config->sandbox, (char *const *)command->pdata,
                         (struct process_limits){.memory_bytes = config->settings.memory_mib * MIB},
                         &spawned, error);
    if (r < 0)
        return r;
    close(spawned.input);
    listen_to(&spawned, said);
    const int fds[] = {spawned.control_socket, spawned.output, spawned.diagnostics, spawned.pidfd};
    for (size_t i = 0; i < G_N_ELEMENTS(fds); i++)
        close(fds[i]);
    TEMP_FAILURE_RETRY(waitpid(spawned.pid, NULL, 0));
    return 0;
}

static void add_places(GPtrArray *places, const char *name, char *const *folders)
{
    for (char *const *folder = folders; *folder; folder++) {
        g_autofree char *base = g_canonicalize_filename(*folder, NULL);
        g_ptr_array_add(places, g_canonicalize_filename(name, base));
    }
}

/* Where the program may be: in the folders of vsel-get-solvers, then on PATH, which begins at the
 * index `path_start`. A name with a slash has one place, which is relative to the profile. */
static GPtrArray *places_of(const struct solver *solver, size_t *path_start)
{
    const char *name = solver->command.items[0];
    GPtrArray *places = g_ptr_array_new_with_free_func(g_free);
    if (strchr(name, '/')) {
        g_autofree char *own_folder = g_path_get_dirname(solver->path);
        add_places(places, name, (char *[]){own_folder, NULL});
        return places;
    }
    g_auto(GStrv) downloaded = path_solver_folders();
    g_auto(GStrv) path = g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "/usr/bin", ":", -1);
    add_places(places, name, downloaded);
    if (path_start)
        *path_start = places->len;
    add_places(places, name, path);
    return places;
}

static bool is_program(const char *path)
{
    return access(path, X_OK) == 0 && !g_file_test(path, G_FILE_TEST_IS_DIR);
}

GPtrArray *probe_programs(const struct config *config)
{
    GPtrArray *programs = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(programs, path_helper("vsel-extract"));
    for (size_t p = 0; p < config->solvers->len; p++) {
        g_autoptr(GPtrArray) places = places_of(config->solvers->pdata[p], NULL);
        for (size_t i = 0; i < places->len; i++)
            if (config_allows(config, config->solvers->pdata[p]) && is_program(places->pdata[i]))
                g_ptr_array_add(programs, g_strdup(places->pdata[i]));
    }
    return programs;
}

/* Returns NULL if the text states none. */
static const char *version_in(const struct solver *solver, const GString *said)
{
    g_autoptr(GRegex) regex = g_regex_new(solver->version_pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, said->str, 0, &match))
        return NULL;
    g_autofree char *version = g_match_info_fetch(match, 1);
    return g_intern_string(version);
}

/* Makes this the solver's program, unless the one that it has is newer. */
static void consider(struct probing *probing, const char *path, const GString *said)
{
    struct solver *solver = probing->solver;
    const char *version = version_in(solver, said);
    if (solver->version && (!version || strverscmp(version, solver->version) < 0))
        return;
    solver->program = keep(probing, g_strdup(path));
    solver->version = version;
    gssize line = (gssize)MIN(strcspn(said->str, "\n"), 200);
    solver->banner = keep(probing, g_utf8_make_valid(said->str, line));
}

/* Chooses the newest among the downloaded programs and the first on PATH. A link to vsel-smt, or a
 * copy or a wrapper of it, says what it is when the daemon runs it, and does not count. */
static int choose_program(struct probing *probing, struct error *error)
{
    size_t path_start = 0;
    g_autoptr(GPtrArray) places = places_of(probing->solver, &path_start);
    for (size_t i = 0; i < places->len; i++) {
        const char *path = places->pdata[i];
        if (!is_program(path))
            continue;
        g_autoptr(GString) said = g_string_new(NULL);
        int r = ask(probing->config, path, &probing->solver->version_flags, said, error);
        if (r < 0)
            return r;
        if (strstr(said->str, NESTING_REFUSAL))
            continue;
        consider(probing, path, said);
        if (i >= path_start)
            break;
    }
    return 0;
}

/* Returns why the solver is left out, or NULL. */
static char *probe(struct probing *probing)
{
    struct solver *solver = probing->solver;
    const char *name = solver->command.items[0];
    struct error error;
    if (choose_program(probing, &error) < 0)
        return g_strdup(error.message);
    if (!solver->program)
        return g_strdup_printf("%s was not found%s", name,
                               strchr(name, '/') ? "" : " on the daemon's PATH");
    if (!solver->version)
        return g_strdup_printf(
            "%s did not state a version that matches /%s/; it said \"%s\"%s", solver->program,
            solver->version_pattern, g_steal_pointer(&solver->banner),
            probing->config->settings.sandbox
                ? "; if it needs files that the sandbox hides, see the setting sandbox_reads"
                : "");
    if (solver->least_version && strverscmp(solver->version, solver->least_version) < 0)
        return g_strdup_printf("version %s is older than %s", solver->version,
                               solver->least_version);
    if (!solver->grid.offers_flags.count)
        return NULL;
    g_autoptr(GString) said = g_string_new(NULL);
    if (ask(probing->config, solver->program, &solver->grid.offers_flags, said, &error) < 0)
        return g_strdup(error.message);
    solver->offers = keep(probing, g_strdup(said->str));
    return NULL;
}

static void *probe_on_thread(void *data)
{
    struct probing *probing = data;
    if (config_allows(probing->config, probing->solver))
        probing->solver->left_out = keep(probing, probe(probing));
    return NULL;
}

void probe_solvers(struct config *config)
{
    g_autofree struct probing *all = g_new(struct probing, config->solvers->len + 1);
    for (size_t i = 0; i < config->solvers->len; i++) {
        all[i] = (struct probing){config, config->solvers->pdata[i], .texts = g_ptr_array_new()};
        all[i].thread = g_thread_new("probe", probe_on_thread, &all[i]);
    }
    for (size_t i = 0; i < config->solvers->len; i++) {
        g_thread_join(all[i].thread);
        g_ptr_array_extend_and_steal(config->memory, all[i].texts);
    }
}

char *probe_footprint(const struct config *config)
{
    GString *footprint = g_string_new(NULL);
    for (size_t p = 0; p < config->solvers->len; p++) {
        g_autoptr(GPtrArray) places = places_of(config->solvers->pdata[p], NULL);
        for (size_t i = 0; i < places->len; i++) {
            struct stat file;
            if (stat(places->pdata[i], &file) == 0)
                g_string_append_printf(footprint, "%zu %zu %ju %jd.%ld\n", p, i,
                                       (uintmax_t)file.st_ino, (intmax_t)file.st_ctim.tv_sec,
                                       file.st_ctim.tv_nsec);
        }
    }
    return g_string_free(footprint, FALSE);
}
