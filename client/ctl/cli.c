#include "client/ctl/cli.h"

#include "base/log.h"
#include "client/ctl/meter.h"

/* Orders exit statuses by seriousness. A violation ranks above an unknown verdict, and below every
 * failure. */
static int rank_of(int status)
{
    return status == EXIT_VIOLATED ? 2 * EXIT_UNKNOWN + 1 : 2 * status;
}

void cli_raise(struct cli *cli, int status)
{
    if (rank_of(status) > rank_of(cli->status))
        cli->status = status;
}

void cli_fail(struct cli *cli, int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    meter_hide();
    log_line("%s", message);
    cli_raise(cli, status);
}

int cli_status_of(const Vsel__Done *done)
{
    if (done->code == VSEL__DONE__CODE__OK)
        return 0;
    return frame_blames_client(done) ? EXIT_BAD_INPUT : EXIT_DAEMON;
}

bool cli_connect(struct cli *cli)
{
    struct error error;
    if (!cli->channel.incoming && channel_open(&cli->channel, cli->socket, true, &error) < 0)
        cli_fail(cli, EXIT_DAEMON, "%s", error.message);
    return cli->channel.welcome;
}

static bool exchange(struct cli *cli, Vsel__Request *request, const char *doing,
                     const GString *input, GPtrArray **replies)
{
    if (!cli_connect(cli))
        return false;
    *replies = g_ptr_array_new_with_free_func(frame_free);
    struct error error;
    int r = channel_send(&cli->channel, 1, request, &error);
    if (r == 0 && input)
        r = channel_send_input(&cli->channel, 1, input->str, input->len, CHUNK_LAST, &error);
    while (r == 0) {
        g_autoptr(Vsel__Reply) reply = NULL;
        r = channel_receive(&cli->channel, &reply, &error);
        if (r < 0)
            break;
        if (reply->body_case == VSEL__REPLY__BODY_DONE) {
            meter_hide();
            if (reply->done->code != VSEL__DONE__CODE__OK)
                cli_fail(cli, cli_status_of(reply->done), "%s%s%s", input ? doing : "",
                         input ? ": " : "", reply->done->message);
            return reply->done->code == VSEL__DONE__CODE__OK;
        }
        if (reply->body_case == VSEL__REPLY__BODY_PROGRESS)
            meter_show(doing, reply->progress->done, reply->progress->total);
        else
            g_ptr_array_add(*replies, g_steal_pointer(&reply));
    }
    cli_fail(cli, EXIT_DAEMON, "%s", error.message);
    return false;
}

bool cli_ask(struct cli *cli, Vsel__Request *request, const char *doing, GPtrArray **replies)
{
    return exchange(cli, request, doing, NULL, replies);
}

bool cli_send(struct cli *cli, Vsel__Request *request, const char *name, const GString *input,
              GPtrArray **replies)
{
    return exchange(cli, request, name, input, replies);
}

size_t cli_count(char **list)
{
    return list ? g_strv_length(list) : 0;
}
