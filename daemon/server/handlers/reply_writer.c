#include "server/handlers/reply_writer.h"

#include "base/text.h"
#include "server/wire.h"
#include "smt/info.h"
#include "solve/session.h"

void reply_writer_init(struct reply_writer *writer, struct request *request, bool talks)
{
    *writer =
        (struct reply_writer){request, talks, .transcript = g_string_new(NULL),
                              .reproducer = g_string_new(NULL), .lead_up = g_string_new(NULL)};
}

static void forget_held(struct reply_writer *writer)
{
    check_result_done(&writer->held);
    g_clear_pointer(&writer->key, g_free);
}

void reply_writer_done(struct reply_writer *writer)
{
    forget_held(writer);
    text_free(writer->transcript);
    text_free(writer->reproducer);
    text_free(writer->lead_up);
}

static void send_and_empty(struct reply_writer *writer, Vsel__Reply__BodyCase kind, GString *text)
{
    wire_reply_bytes(writer->request, kind, text->str, text->len);
    g_string_truncate(text, 0);
}

static void send_held(struct reply_writer *writer)
{
    if (!writer->held.runs)
        return;
    send_and_empty(writer, writer->talks ? VSEL__REPLY__BODY_TEXT : VSEL__REPLY__BODY_OUTPUT,
                   writer->transcript);
    send_and_empty(writer, VSEL__REPLY__BODY_REPRODUCER, writer->reproducer);
    Vsel__Check more = VSEL__CHECK__INIT;
    more.verdict_at = writer->verdict_at;
    more.key = writer->key;

    wire_reply_check(writer->request, &writer->held, more);
    forget_held(writer);
}

void reply_writer_text(struct reply_writer *writer, const char *text, size_t length, bool follows)
{
    if (writer->talks)
        wire_reply_bytes(writer->request, VSEL__REPLY__BODY_TEXT, text, length);
    else
        g_string_append_len(follows && writer->held.runs ? writer->transcript : writer->lead_up,
                            text, (gssize)length);
}

/* To a tool, a conflict is an unknown: it has no other word for it. */
static void write_verdict(struct reply_writer *writer, const struct check_result *check)
{
    GString *transcript = writer->transcript;
    g_string_append_len(transcript, writer->lead_up->str, (gssize)writer->lead_up->len);
    g_string_truncate(writer->lead_up, 0);
    writer->verdict_at = transcript->len;
    if (check->verdict == VERDICT_ERROR)
        smt_append_error(transcript, check->reason);
    else
        g_string_append_printf(
            transcript, "%s\n",
            verdict_name(check->verdict == VERDICT_CONFLICT ? VERDICT_UNKNOWN : check->verdict));
}

static bool is_worth_keeping(const struct reply_writer *writer, const struct report *report)
{
    const Vsel__Request *asked = writer->request->message;
    const struct check_result *check = report->check;
    double after_s = asked->body_case == VSEL__REQUEST__BODY_SOLVE ? asked->solve->keep_after_s : 0;
    return after_s > 0 && !report->repeats &&
           (check->verdict == VERDICT_UNKNOWN ||
            (verdict_is_decided(check->verdict) && check->wall_s >= after_s));
}

void reply_writer_check(struct reply_writer *writer, const struct report *report)
{
    const struct check_result *check = report->check;
    bool conflict = check->verdict == VERDICT_CONFLICT;
    if (report->repeats && writer->held.runs) {
        g_array_append_vals(writer->held.runs, check->runs->data, check->runs->len);
        if (conflict) {
            writer->held.verdict = VERDICT_CONFLICT;
            writer->held.reason =
                g_strdup_printf("%s gave the opposite of: %s", writer->held.solver, check->reason);
            writer->held.solver = writer->held.confirmer = NULL;
            writer->held.checked = CHECKED_NO;
        }
    } else if (!report->repeats || conflict) {
        send_held(writer);
        writer->held = check_result_copy(check);
        writer->key = sodium_bin2hex(g_malloc(SESSION_KEY_DIGITS + 1), SESSION_KEY_DIGITS + 1,
                                     report->key, SESSION_KEY_DIGITS / 2);

        if (!report->repeats)
            write_verdict(writer, check);
    }
    g_autoptr(GString) query =
        is_worth_keeping(writer, report) ? session_print_check(report->session) : NULL;
    if (conflict || query)
        g_string_assign(writer->reproducer, conflict ? report->reproducer->str : query->str);
    if (writer->talks)
        send_held(writer);
}

size_t reply_writer_size(const struct reply_writer *writer)
{
    return MAX(writer->transcript->len, writer->lead_up->len);
}

void reply_writer_end(struct reply_writer *writer)
{
    g_string_append_len(writer->transcript, writer->lead_up->str, (gssize)writer->lead_up->len);
    send_held(writer);
}
