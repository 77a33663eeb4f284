/* A client's bytes against a whole daemon in this process. It has a solver in its settings, but
 * finds no supervisor beside this program, so every run fails at its start. */
#include "server/request.h"
#include "base/file.h"
#include "fuzz.h"
#include "server/lifecycle.h"
#include "socket_address.h"

#include <sodium.h>
#include <stdio.h>
#include <unistd.h>

static struct daemon vseld;
static struct server *const server = &vseld.server;
static struct server_options options = {.activated = -1, .cores = 2};

static void clean_up(void)
{
    file_remove_tree(options.state_dir);
}

static void start(void)
{
    signal(SIGPIPE, SIG_IGN);
    options.state_dir = g_dir_make_tmp("vsel-fuzz-XXXXXX", NULL);
    options.socket = g_build_filename(options.state_dir, "socket", NULL);
    options.config = g_build_filename(options.state_dir, "vseld.yaml", NULL);
    g_autofree char *profiles = g_build_filename(options.state_dir, "solvers", NULL);
    g_assert(sodium_init() >= 0 && symlink(PROFILES_FOLDER, profiles) == 0);
    g_file_set_contents(options.config,
                        "{builtin_solvers: false, vet_solvers: false, self_learning: false,"
                        " waiting_solvers: 0, max_log_mib: 1, max_queued: 4}",
                        -1, NULL);
    atexit(clean_up);
    struct error error;
    if (daemon_start(&vseld, uv_default_loop(), &options, &error) < 0)
        g_error("%s", error.message);
    for (size_t i = 0; i < server->setup.config->solvers->len; i++) {
        struct solver *solver = server->setup.config->solvers->pdata[i];
        solver->program = "/nonexistent";
        solver->version = g_intern_static_string("1.0");
        solver->left_out = NULL;
    }
}

/* A byte of length before each message is easier to mutate than a frame's four. */
static GString *make_frames(const uint8_t *data, size_t size)
{
    GString *frames = g_string_new(NULL);
    Vsel__Hello hello = VSEL__HELLO__INIT;
    hello.protocol = PROTOCOL_VERSION;
    frame_append(frames, &FRAME_REQUEST(HELLO, hello, &hello)->base);
    for (size_t at = 1; at <= size; at += data[at - 1] + (size_t)1) {
        g_autoptr(Vsel__Request) request =
            vsel__request__unpack(NULL, MIN(data[at - 1], size - at), data + at);
        if (request && request->body_case != VSEL__REQUEST__BODY_STOP)
            frame_append(frames, &request->base);
    }
    return frames;
}

static bool has_work(void)
{
    for (GList *link = server->requests.head; link; link = link->next)
        if (((struct request *)link->data)->phase != REQUEST_RECEIVING)
            return true;
    return server->workers.running;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!server->loop)
        start();
    g_autoptr(GString) frames = make_frames(data, size);
    struct sockaddr_un address;
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
    g_assert(socket_address(options.socket, &address, &(struct error){""}) == 0 &&
             connect(fd, (struct sockaddr *)&address, sizeof address) == 0 &&
             write(fd, frames->str, frames->len) > 0);
    uv_run(server->loop, UV_RUN_NOWAIT); /* accepts */
    uv_run(server->loop, UV_RUN_NOWAIT); /* reads */
    /* Some clients leave in the middle. */
    for (char replies[64 * 1024]; size % 4 && has_work(); uv_run(server->loop, UV_RUN_NOWAIT))
        if (read(fd, replies, sizeof replies) < 0)
            sched_yield();
    close(fd);
    const struct account *account = account_of(server->accounts, geteuid());
    while (server->connections.length || account->requests)
        uv_run(server->loop, UV_RUN_NOWAIT);
    uv_run(server->loop, UV_RUN_NOWAIT);

    g_assert(!account->connections && !account->requests && !account->queued &&
             !account->held_bytes && !account->usage.granted &&
             !server->scheduler.core_requests.length);
    return 0;
}
