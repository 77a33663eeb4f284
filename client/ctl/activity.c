/* This file also has the command `cancel`. */
#include "client/ctl/activity.h"

#include "client/ctl/commands.h"
#include "client/ctl/print.h"

#include <pwd.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define CLEAR_SCREEN "\033[H\033[J"

static void describe(Vsel__Activity *const *requests, size_t count, GString *out)
{
    static const struct column columns[] = {
        {"request", "request", 0}, {"user", "name", 0},   {"what", "what", 0},
        {"state", "state", 0},     {"cores", "cores", 0}, {"seconds", "age_s", 1},
        {"label", "label", 0},     {"file", "file", 0},   {0}};
    json_t *rows = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *row = json_of_message(requests[i]);
        const struct passwd *user = getpwuid(requests[i]->user);
        json_object_set_new(row, "name",
                            user ? json_of_text(user->pw_name)
                                 : json_sprintf("%u", requests[i]->user));
        json_array_append_new(rows, row);
    }
    if (count)
        print_table(out, rows, columns);
    json_decref(rows);
}

void activity_describe(const Vsel__Status *status, GString *out)
{
    g_string_append(out, status->n_requests ? "\n" : "");
    describe(status->requests, status->n_requests, out);
}

static void show(const Vsel__Status *status)
{
    enum { OTHER_LINES = 4 };
    struct winsize screen = {0};
    bool is_screen = ioctl(STDOUT_FILENO, TIOCGWINSZ, &screen) == 0;
    size_t room = screen.ws_row > OTHER_LINES ? (size_t)screen.ws_row - OTHER_LINES : SIZE_MAX;
    g_autoptr(GString) out = g_string_new(is_screen ? CLEAR_SCREEN : "");
    g_string_append_printf(out, "%u of %u cores busy; requests: %u running, %u waiting%s\n\n",
                           status->busy_cores, status->cores, status->running, status->waiting,
                           status->n_problems ? "; there is a problem, see `vselctl status`" : "");
    describe(status->requests, MIN(status->n_requests, room), out);
    print_flush(out);
}

void activity_watch(struct cli *cli)
{
    Vsel__StatusQuery query = VSEL__STATUS_QUERY__INIT;
    query.brief = true;
    for (; !ferror(stdout); sleep(1)) {
        g_autoptr(GPtrArray) replies = NULL;
        if (!cli_ask(cli, FRAME_REQUEST(STATUS, status, &query), NULL, &replies))
            return;
        if (cli->json)
            print_replies(replies, true, NULL);
        else
            show(((Vsel__Reply *)replies->pdata[0])->status);
    }
}

void command_cancel(struct cli *cli)
{
    const struct cancel_options *options = &cli->options.cancel;
    Vsel__Revoke revoke = VSEL__REVOKE__INIT;
    revoke.n_requests = cli_count(cli->arguments);
    g_autofree uint64_t *numbers = revoke.requests = g_new(uint64_t, revoke.n_requests + 1);
    revoke.all = options->all;
    revoke.label = options->label;
    for (size_t i = 0; i < revoke.n_requests; i++)
        if (!g_ascii_string_to_unsigned(cli->arguments[i], 10, 1, G_MAXUINT64, &numbers[i], NULL))
            cli_fail(cli, EXIT_BAD_INPUT,
                     "%s is not the number of a request; `vselctl status` lists them",
                     cli->arguments[i]);
    if ((revoke.n_requests > 0) + (options->all != 0) + (options->label != NULL) != 1)
        cli_fail(cli, EXIT_BAD_INPUT,
                 "cancel takes exactly one of: request numbers, --label, --all");

    g_autoptr(GPtrArray) replies = NULL;
    if (cli->status || !cli_ask(cli, FRAME_REQUEST(REVOKE, revoke, &revoke), NULL, &replies))
        return;
    if (cli->json)
        print_replies(replies, true, NULL);
    else
        print_text("Cancelled %u request%s.\n", replies->len, replies->len == 1 ? "" : "s");
}
