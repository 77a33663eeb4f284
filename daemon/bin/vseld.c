/* vseld: the daemon. */
#include "base/log.h"
#include "base/nesting.h"
#include "base/paths.h"
#include "build_config.h"
#include "server/lifecycle.h"

#include <fcntl.h>
#include <sodium.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, EXIT_FAILED = 3 };

/* Solvers and the trainer must not depend on the folder that the daemon was started in. */
static void settle(char **path, char *fallback)
{
    g_autofree char *given = *path;
    g_autofree char *otherwise = fallback;
    *path = g_canonicalize_filename(given ? given : otherwise, NULL);
}

static int take_activated_socket(struct server_options *options)
{
    int count = sd_listen_fds(true);
    struct sockaddr_un address = {0};
    options->activated = count > 0 ? SD_LISTEN_FDS_START : -1;
    if (count <= 0)
        return 0;
    if (count > 1 || sd_is_socket_unix(options->activated, SOCK_STREAM, 1, NULL, 0) <= 0 ||
        getsockname(options->activated, (struct sockaddr *)&address, &(socklen_t){sizeof address}) <
            0) {
        log_line("systemd must pass one listening Unix socket");
        return -EINVAL;
    }
    g_free(options->socket);
    options->socket = g_strndup(address.sun_path, sizeof address.sun_path);
    return 0;
}

static void settle_paths(struct server_options *options)
{
    const char *named = g_getenv("VSEL_SOCKET");
    bool system = options->system;
    options->config_optional = !options->config;
    settle(&options->socket, system            ? g_strdup(PATH_SYSTEM_SOCKET)
                             : named && *named ? g_strdup(named)
                                               : path_user_socket());
    settle(&options->state_dir, system ? g_strdup(PATH_SYSTEM_STATE) : path_user_state());
    settle(&options->config, system ? g_strdup(PATH_SYSTEM_CONFIG) : path_user_config());
}

static int parse_options(int argc, char **argv, struct server_options *options)
{
    gboolean on_demand = FALSE, as_job = FALSE, system = FALSE, version = FALSE;
    g_autofree char *log_level = NULL;
    options->cores = G_MININT;
    const GOptionEntry entries[] = {
        {"socket", 0, 0, G_OPTION_ARG_FILENAME, &options->socket,
         "Listen here (default: $VSEL_SOCKET, or $XDG_RUNTIME_DIR/vsel/vsel.sock)", "PATH"},
        {"state-dir", 0, 0, G_OPTION_ARG_FILENAME, &options->state_dir,
         "Keep the run log and the selectors here (default: $XDG_STATE_HOME/vsel)", "DIR"},
        {"config", 0, 0, G_OPTION_ARG_FILENAME, &options->config,
         "Read these settings (default: $XDG_CONFIG_HOME/vsel/vseld.yaml)", "FILE"},
        {"cores", 0, 0, G_OPTION_ARG_INT, &options->cores, "Run at most N solvers at once", "N"},
        {"system", 0, 0, G_OPTION_ARG_NONE, &system,
         "Serve the group vsel at " PATH_SYSTEM_SOCKET ", with " PATH_SYSTEM_STATE
         " and " PATH_SYSTEM_CONFIG,
         NULL},
        {"on-demand", 0, 0, G_OPTION_ARG_NONE, &on_demand,
         "Go into the background, log to the state folder, and exit when idle", NULL},
        {"log-level", 0, 0, G_OPTION_ARG_STRING, &log_level,
         "info (the default), or debug to follow each request through its states", "LEVEL"},
        {"as-job", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &as_job, NULL, NULL},
        {"doubt", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME_ARRAY, &options->quarantines, NULL,
         NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Print the version", NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context,
                                 "Plans which solvers to run on each query, races them, "
                                 "and learns from the runs.\nSIGHUP reloads the settings.");
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GError) failure = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &failure) || argc > 1) {
        log_line("%s; see vseld --help", failure ? failure->message : "it takes only options");
        return -EINVAL;
    }
    if (version) {
        puts("vseld " VSEL_VERSION);
        exit(0);
    }
    if (log_level && g_ascii_strcasecmp(log_level, "debug") == 0) {
        log_enable_debug();
    } else if (log_level && g_ascii_strcasecmp(log_level, "info") != 0) {
        log_line("--log-level must be info or debug");
        return -EINVAL;
    }
    if (options->cores == G_MININT) {
        options->cores = 0;
    } else if (options->cores < 1 || options->cores > CONFIG_MAX_CORES) {
        log_line("--cores must be from 1 to %d", CONFIG_MAX_CORES);
        return -EINVAL;
    }

    options->on_demand = on_demand;
    options->as_job = as_job;
    options->system = system;
    int r = take_activated_socket(options);
    settle_paths(options);
    return r;
}

/* The client that started the daemon reads its standard error until that closes. */
static void leave_caller(const char *state_dir)
{
    g_autofree char *path = g_build_filename(state_dir, "vseld.log", NULL);
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
    dup2(fd < 0 ? STDOUT_FILENO : fd, STDERR_FILENO);
    if (fd >= 0)
        close(fd);
    if (chdir("/") < 0)
        log_line("cannot leave the caller's folder");
}

/* Returns whether a limit remains. */
static bool lift_limit(__rlimit_resource_t resource)
{
    struct rlimit limit;
    getrlimit(resource, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(resource, &limit);
    return limit.rlim_max != RLIM_INFINITY;
}

static void prepare_process(struct server_options *options)
{
    umask(0077);
    workers_size_pool();
    g_setenv(NESTING_VARIABLE, "1", TRUE);
    /* Solvers inherit this. Huge pages save them page faults where the kernel gives them on
     * request. The thresholds are the ones that glibc would work its way up to, and put a solver's
     * first tables on such pages too. */
    g_setenv("GLIBC_TUNABLES",
             "glibc.malloc.hugetlb=1:glibc.malloc.mmap_threshold=0x2000000:"
             "glibc.malloc.trim_threshold=0x4000000",
             FALSE);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    lift_limit(RLIMIT_NOFILE); /* each live solver takes five */
    if (options->on_demand) {  /* a tool such as Why3 limits what it takes for one solver */
        options->confined = lift_limit(RLIMIT_CPU);
        options->confined |= lift_limit(RLIMIT_AS);
    }
}

static int serve(const struct server_options *options)
{
    static struct daemon vseld;
    struct error error;
    int r = sodium_init() < 0 ? error_set(&error, -EIO, "cannot start libsodium")
                              : daemon_start(&vseld, uv_default_loop(), options, &error);
    if (r < 0) {
        log_line("%s", error.message);
        return r == -EINVAL || r == -ENOENT ? EXIT_USAGE : EXIT_FAILED;
    }
    if (options->on_demand)
        leave_caller(options->state_dir);
    log_line("listening on %s with %u cores", options->socket, vseld.server.scheduler.cores);
    uv_run(vseld.server.loop, UV_RUN_DEFAULT);
    daemon_done(&vseld);
    uv_loop_close(vseld.server.loop);
    return 0;
}

int main(int argc, char **argv)
{
    static struct server_options options;
    if (parse_options(argc, argv, &options) < 0)
        return EXIT_USAGE;
    if (options.on_demand && daemon(1, 1) < 0) {
        log_line("cannot go into the background: %s", g_strerror(errno));
        return EXIT_FAILED;
    }
    g_setenv("HOME", g_get_home_dir(), FALSE); /* some verifiers do not start without it */
    prepare_process(&options);
    return serve(&options);
}
