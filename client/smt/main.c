/* vsel-smt: looks like an SMT solver to any tool, and passes the conversation on to the daemon.
 * When it exits for any reason, its connection closes, and the daemon stops the solvers. */
#include "base/busy_poll.h"
#include "base/log.h"
#include "base/nesting.h"
#include "base/outcome.h"
#include "build_config.h"
#include "client/lib/exit_status.h"
#include "client/smt/flags.h"

#include <errno.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

enum { EXIT_SCRIPT = 1 }; /* the script had an error; as with solvers, unknown exits with 0 */

enum {
    REQUEST_ID = 1,
    /* A tool may write far ahead of the replies. vsel-smt asks the daemon for an ack after every
     * ACK_BYTES, and stops reading while MAX_ACKS_OWED are outstanding. So the backlog stays in the
     * tool's pipe. */
    ACK_BYTES = 256 * 1024,
    MAX_ACKS_OWED = 2,
};

struct talk {
    struct flags flags;
    struct channel channel;
    struct error error;
    bool reading; /* standard input is still being read */
    size_t unacked_bytes;
    unsigned acks_owed;
    bool printed, finished;
    int status;
};

static void complain(struct talk *talk, int status, const char *message)
{
    fflush(stdout); /* some tools read both streams as one, and in order */
    log_line("%s", message);
    talk->status = MAX(talk->status, status);
}

static void take_check(struct talk *talk, const Vsel__Check *check)
{
    g_autofree char *reproducer = NULL;
    if (caller_note(&talk->flags.caller, &talk->channel, check, talk->flags.file, &reproducer,
                    &talk->error) < 0)
        complain(talk, EXIT_BAD_INPUT, talk->error.message);
    int verdict = verdict_parse(check->verdict);
    /* Tools that time their solver by its CPU time need these words to recognise a timeout. */
    if (talk->flags.caller.solve.wall_timeout_s > 0 && g_str_has_prefix(check->reason, "timeout"))
        complain(talk, 0, "interrupted by timeout");
    if (verdict == VERDICT_ERROR)
        talk->status = MAX(talk->status, EXIT_SCRIPT);
    if (verdict == VERDICT_CONFLICT) {
        error_describe(&talk->error, "solvers disagree (%s)%s%s", check->reason,
                       reproducer ? "; the query is in " : "", reproducer ? reproducer : "");
        complain(talk, EXIT_CONFLICT, talk->error.message);
    }
}

static void take_done(struct talk *talk, const Vsel__Done *done)
{
    talk->finished = true;
    if (done->code != VSEL__DONE__CODE__OK)
        complain(talk, frame_blames_client(done) ? EXIT_BAD_INPUT : EXIT_DAEMON, done->message);
    else if (*done->message && !talk->printed)
        complain(talk, 0, done->message);
}

static int take_reply(struct talk *talk)
{
    g_autoptr(Vsel__Reply) reply = NULL;
    int r = channel_receive(&talk->channel, &reply, &talk->error);
    if (r < 0)
        return r;
    if (reply->body_case == VSEL__REPLY__BODY_TEXT) {
        fwrite(reply->text.data, 1, reply->text.len, stdout);
        talk->printed = true;
    } else if (reply->body_case == VSEL__REPLY__BODY_CHECK) {
        take_check(talk, reply->check);
    } else if (reply->body_case == VSEL__REPLY__BODY_ACK) {
        talk->acks_owed--;
    } else if (reply->body_case == VSEL__REPLY__BODY_DONE) {
        take_done(talk, reply->done);
    }
    return 0;
}

static int pass_input(struct talk *talk)
{
    static char bytes[FRAME_CHUNK_BYTES];
    ssize_t got = read(STDIN_FILENO, bytes, sizeof bytes);
    if (got < 0 && (errno == EINTR || errno == EAGAIN))
        return 0;
    size_t length = (size_t)MAX(got, 0);
    talk->reading = length > 0;
    talk->unacked_bytes += length;
    enum chunk_end end = !talk->reading                     ? CHUNK_LAST
                         : talk->unacked_bytes >= ACK_BYTES ? CHUNK_ACK
                                                            : CHUNK_MORE;
    if (end == CHUNK_ACK) {
        talk->unacked_bytes = 0;
        talk->acks_owed++;
    }
    return channel_send_input(&talk->channel, REQUEST_ID, bytes, length, end, &talk->error);
}

/* Passes input and replies along until the request ends. Standard output is flushed only after all
 * the replies that arrived together have been handled: a tool may kill its solver as soon as it
 * sees a verdict, so --record must have noted it by then. */
static int converse(struct talk *talk)
{
    struct busy_poll busy_poll = {0};
    int r = 0;
    while (r == 0 && !talk->finished) {
        if (channel_has_reply(&talk->channel)) {
            r = take_reply(talk);
            continue;
        }
        if (fflush(stdout) != 0 || ferror(stdout))
            break; /* main reports this */
        bool room = talk->reading && talk->acks_owed < MAX_ACKS_OWED;
        struct pollfd events[] = {{talk->channel.fd, POLLIN, 0},
                                  {room ? STDIN_FILENO : -1, POLLIN, 0}};
        if (!talk->reading || !busy_poll_wait(&busy_poll, events, 2))
            poll(events, 2, -1);
        if (events[0].revents)
            r = take_reply(talk);
        else if (events[1].revents)
            r = pass_input(talk);
    }
    return r;
}

/* Whether all of standard input is there already. The daemon solves a whole script faster than a
 * stream, since it can see which commands follow a check. */
static bool input_is_whole(void)
{
    struct stat status;
    struct pollfd input = {STDIN_FILENO, POLLIN, 0};
    if (fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode))
        return true;
    return S_ISFIFO(status.st_mode) && poll(&input, 1, 0) == 1 && input.revents & POLLHUP;
}

static int solve(struct talk *talk, const char *name)
{
    struct flags *flags = &talk->flags;
    Vsel__Solve *request = &flags->caller.solve;
    g_autoptr(GString) script = g_string_new(NULL);
    request->talk = true;
    request->stream = talk->reading = !flags->file && !input_is_whole();
    request->persona = (char *)name;
    request->name = (char *)(flags->file ? flags->file : "-");
    if (!request->stream &&
        channel_read_input(&talk->channel, request->name, script, &talk->error) < 0) {
        complain(talk, EXIT_BAD_INPUT, talk->error.message);
        return 0;
    }
    caller_queue_winners(&flags->caller, &talk->channel);
    channel_queue(&talk->channel, REQUEST_ID, FRAME_REQUEST(SOLVE, solve, request));
    int r = request->stream ? 0
                            : channel_send_input(&talk->channel, REQUEST_ID, script->str,
                                                 script->len, CHUNK_LAST, &talk->error);
    if (r == 0)
        r = converse(talk);
    if (flags->caller.unrecorded)
        log_line(CALLER_UNRECORDED, flags->caller.unrecorded, flags->caller.replay);
    return r;
}

/* If `name` is that of a solver that the daemon knows, sets `*emulated_solver` to the daemon's
 * description of it. */
static int ask_about_emulated_solver(struct talk *talk, const char *name,
                                     Vsel__Reply **emulated_solver)
{
    Vsel__Solvers solvers = VSEL__SOLVERS__INIT;
    solvers.persona = (char *)name;
    int r = channel_send(&talk->channel, REQUEST_ID, FRAME_REQUEST(SOLVERS, solvers, &solvers),
                         &talk->error);
    while (r == 0) {
        g_autoptr(Vsel__Reply) reply = NULL;
        if ((r = channel_receive(&talk->channel, &reply, &talk->error)) < 0)
            break;
        if (reply->body_case == VSEL__REPLY__BODY_SOLVER && !*emulated_solver)
            *emulated_solver = g_steal_pointer(&reply);
        else if (reply->body_case == VSEL__REPLY__BODY_DONE)
            return reply->done->code == VSEL__DONE__CODE__OK
                       ? 0
                       : error_set(&talk->error, -EIO, "%s", reply->done->message);
    }
    return r;
}

static int connect_once(struct talk *talk, const char *socket)
{
    return talk->channel.incoming ? 0 : channel_open(&talk->channel, socket, true, &talk->error);
}

/* Fails only if the daemon does, or cannot be reached. Other failures set talk->status. */
static int run(struct talk *talk, const char *name, char *const *words)
{
    g_autoptr(Vsel__Reply) described = NULL;
    int r = 0;
    if (*words && !g_str_equal(name, "vsel-smt") &&
        ((r = connect_once(talk, flags_find_socket(words))) < 0 ||
         (r = ask_about_emulated_solver(talk, name, &described)) < 0))
        return r;

    const Vsel__Solver *emulated_solver = described ? described->solver : NULL;
    if (flags_parse(&talk->flags, words, emulated_solver, &talk->error) < 0 ||
        caller_prepare(&talk->flags.caller, &talk->error) < 0)
        complain(talk, EXIT_BAD_INPUT, talk->error.message);
    else if (talk->flags.help)
        flags_print_help(stdout);
    else if (talk->flags.version) /* tools check the version of the solver that they expect */
        puts(emulated_solver && emulated_solver->usable ? emulated_solver->banner
                                                        : "vsel-smt " VSEL_VERSION);
    else if ((r = connect_once(talk, talk->flags.socket)) == 0)
        r = solve(talk, name);
    flags_done(&talk->flags);
    return r;
}

int main(int argc, char **argv)
{
    static struct talk talk;
    if (g_getenv(NESTING_VARIABLE) || argc < 1) {
        log_line(NESTING_REFUSAL);
        return EXIT_BAD_INPUT;
    }
    if (run(&talk, program_invocation_short_name, argv + 1) < 0)
        complain(&talk, EXIT_DAEMON, talk.error.message);
    if (fflush(stdout) != 0 || ferror(stdout))
        complain(&talk, EXIT_BAD_INPUT, "cannot write to standard output");
    if (talk.channel.incoming)
        channel_close(&talk.channel);
    return talk.status;
}
