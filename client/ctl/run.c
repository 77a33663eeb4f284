/* The command run, which puts vsel in the place of every solver that another command starts. */
#include "base/file.h"
#include "base/paths.h"
#include "client/ctl/cache.h"
#include "client/ctl/commands.h"
#include "client/ctl/print.h"
#include "client/ctl/run_summary.h"
#include "client/lib/tally.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* As a shell reports them. */
enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNALLED = 128 };

/* The folder of links lasts, since tools such as Why3 note where they have found a solver. Each
 * installation of vsel has its own. Returns NULL after a failure. */
static char *make_links(struct cli *cli)
{
    g_autoptr(GPtrArray) replies = NULL;
    if (!cli_ask(cli, FRAME_REQUEST(SOLVERS, solvers, &(Vsel__Solvers)VSEL__SOLVERS__INIT), NULL,
                 &replies))
        return NULL;
    g_autofree char *stand_in = path_stand_in(), *state = path_user_state();
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, stand_in, -1);
    g_autofree char *folder = g_strdup_printf("%s/links/%.12s", state, hash);
    g_mkdir_with_parents(folder, 0700);
    for (size_t i = 0; i < replies->len; i++) {
        const char *name = ((Vsel__Reply *)replies->pdata[i])->solver->invoked_as;
        g_autofree char *link = g_build_filename(folder, name, NULL);
        if (*name && symlink(stand_in, link) < 0 && errno != EEXIST) {
            cli_fail(cli, EXIT_BAD_INPUT, "cannot make the link %s: %s", link, g_strerror(errno));
            return NULL;
        }
    }
    return g_steal_pointer(&folder);
}

static void set_path(const char *variable, const char *path)
{
    g_autofree char *whole = path ? g_canonicalize_filename(path, NULL) : NULL;
    if (whole)
        g_setenv(variable, whole, TRUE);
}

static void set_environment(const struct cli *cli, const char *links, const char *tally)
{
    const struct wrap_options *options = &cli->options.wrap;
    g_autofree char *path =
        g_strjoin(":", links, g_getenv("PATH") ? g_getenv("PATH") : "/usr/bin:/bin", NULL);
    char seconds[G_ASCII_DTOSTR_BUF_SIZE];
    g_setenv("PATH", path, TRUE);
    set_path("VSEL_SOCKET", cli->socket ? cli->socket
                            : g_getenv("VSEL_SOCKET") && *g_getenv("VSEL_SOCKET")
                                ? g_getenv("VSEL_SOCKET")
                                : NULL);
    set_path(TALLY_VARIABLE, tally);
    set_path(KEEP_VARIABLE, options->keep);
    if (options->slow_s > 0)
        g_setenv(KEEP_AFTER_VARIABLE, g_ascii_dtostr(seconds, sizeof seconds, options->slow_s),
                 TRUE);
}

/* A terminal signals the command itself, so only what other programs send is passed on. */
static int wait_for(pid_t child, const sigset_t *signals)
{
    int status = 0;
    for (siginfo_t info; waitpid(child, &status, WNOHANG) == 0;)
        if (sigwaitinfo(signals, &info) > 0 && info.si_signo != SIGCHLD &&
            info.si_code != SI_KERNEL)
            kill(child, info.si_signo);
    return WIFSIGNALED(status) ? EXIT_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

/* Returns its exit status, negated if it could not be started. */
static int run_command(struct cli *cli)
{
    static const int numbers[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        sigaddset(&signals, numbers[i]);
    signal(SIGCHLD, SIG_DFL); /* if our parent left it ignored, the exit status would be lost */
    sigprocmask(SIG_BLOCK, &signals, &before);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &before);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child;
    int failure =
        posix_spawnp(&child, cli->arguments[0], NULL, &attributes, cli->arguments, environ);
    posix_spawnattr_destroy(&attributes);
    if (failure)
        cli_fail(cli, 0, "cannot run %s: %s", cli->arguments[0], g_strerror(failure));
    int status = !failure            ? wait_for(child, &signals)
                 : failure == ENOENT ? -EXIT_NOT_FOUND
                                     : -EXIT_CANNOT_RUN;
    sigprocmask(SIG_SETMASK, &before, NULL);
    return status;
}

/* Standard output belongs to the command, unless JSON has been asked for. */
static void summarise(const struct cli *cli, int tally_fd)
{
    g_autoptr(GString) tally = g_string_new(NULL);
    g_autoptr(GString) out = g_string_new(NULL);
    file_read_fd(tally_fd, SIZE_MAX / 2, tally);
    run_summarise(tally, cli->json, out);
    fputs(out->str, cli->json ? stdout : stderr);
}

/* Trouble with the cache's file is told, but changes neither the run nor its exit status. */
void command_run(struct cli *cli)
{
    const struct wrap_options *options = &cli->options.wrap;
    g_autofree char *links = make_links(cli), *tally = NULL;
    if (links && options->keep && g_mkdir_with_parents(options->keep, 0777) < 0)
        cli_fail(cli, EXIT_BAD_INPUT, "cannot make %s: %s", options->keep, g_strerror(errno));
    g_autoptr(GError) failure = NULL;
    int tally_fd = cli->status ? -1 : g_file_open_tmp("vsel-run-XXXXXX", &tally, &failure);
    if (failure)
        cli_fail(cli, EXIT_BAD_INPUT, "%s", failure->message);
    if (tally_fd < 0)
        return;
    fcntl(tally_fd, F_SETFD, FD_CLOEXEC);
    if (options->cache && g_file_test(options->cache, G_FILE_TEST_EXISTS) &&
        cache_import_file(cli, options->cache) < 0)
        cli_fail(cli, 0, "going on without that file");
    set_environment(cli, links, tally);
    int status = run_command(cli);
    unlink(tally);
    if (status >= 0 && options->cache)
        cache_export_file(cli, options->cache);
    if (status >= 0)
        summarise(cli, tally_fd);
    close(tally_fd);
    cli->status = abs(status);
}
