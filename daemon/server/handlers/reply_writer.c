#include "server/handlers/reply_writer.h"

#include "base/text.h"
#include "server/wire.h"
#include "smt/info.h"

void reply_writer_init(struct reply_writer *reply_writer, struct request *request, bool talks)
{
    *reply_writer =
        (struct reply_writer){request, talks, .transcript = g_string_new(NULL),
                              .reproducer = g_string_new(NULL), .lead_up = g_string_new(NULL)};
}

static void forget_held(struct reply_writer *reply_writer)
{
    check_result_done(&reply_writer->held);
    g_clear_pointer(&reply_writer->key, g_free);
    g_clear_pointer(&reply_writer->agreed, g_free);
}

void reply_writer_done(struct reply_writer *reply_writer)
{
    forget_held(reply_writer);
    text_free(reply_writer->transcript);
    text_free(reply_writer->reproducer);
    text_free(reply_writer->lead_up);
}

static void send_and_empty(struct reply_writer *reply_writer, Vsel__Reply__BodyCase kind,
                           GString *text)
{
    wire_reply_bytes(reply_writer->request, kind, text->str, text->len);
    g_string_truncate(text, 0);
}

static void send_held(struct reply_writer *reply_writer)
{
    if (!reply_writer->held.runs)
        return;
    send_and_empty(reply_writer,
                   reply_writer->talks ? VSEL__REPLY__BODY_TEXT : VSEL__REPLY__BODY_OUTPUT,
                   reply_writer->transcript);
    send_and_empty(reply_writer, VSEL__REPLY__BODY_REPRODUCER, reply_writer->reproducer);
    Vsel__Check more = VSEL__CHECK__INIT;
    more.verdict_at = reply_writer->verdict_at;
    more.key = reply_writer->key;
    more.agreed = reply_writer->agreed;
    wire_reply_check(reply_writer->request, &reply_writer->held, more);
    forget_held(reply_writer);
}

void reply_writer_text(struct reply_writer *reply_writer, const char *text, size_t length,
                       bool follows)
{
    if (reply_writer->talks)
        wire_reply_bytes(reply_writer->request, VSEL__REPLY__BODY_TEXT, text, length);
    else
        g_string_append_len(follows && reply_writer->held.runs ? reply_writer->transcript
                                                               : reply_writer->lead_up,
                            text, (gssize)length);
}

/* To a tool, a conflict is an unknown: it has no other word for it. */
static void write_verdict(struct reply_writer *reply_writer, const struct check_result *check)
{
    GString *transcript = reply_writer->transcript;
    g_string_append_len(transcript, reply_writer->lead_up->str, (gssize)reply_writer->lead_up->len);
    g_string_truncate(reply_writer->lead_up, 0);
    reply_writer->verdict_at = transcript->len;
    if (check->verdict == VERDICT_ERROR)
        smt_append_error(transcript, check->reason);
    else
        g_string_append_printf(
            transcript, "%s\n",
            verdict_name(check->verdict == VERDICT_CONFLICT ? VERDICT_UNKNOWN : check->verdict));
}

void reply_writer_check(struct reply_writer *reply_writer, const struct report *report)
{
    const struct check_result *check = report->check;
    bool conflict = check->verdict == VERDICT_CONFLICT;
    if (report->repeats && reply_writer->held.runs) {
        g_array_append_vals(reply_writer->held.runs, check->runs->data, check->runs->len);
        if (conflict) {
            reply_writer->held.verdict = VERDICT_CONFLICT;
            reply_writer->held.reason = g_strdup_printf("%s gave the opposite of: %s",
                                                        reply_writer->held.solver, check->reason);
            reply_writer->held.solver = NULL;
        }
    } else if (!report->repeats || conflict) {
        send_held(reply_writer);
        reply_writer->held = check_result_copy(check);
        reply_writer->key = sodium_bin2hex(g_malloc(SESSION_KEY_DIGITS + 1), SESSION_KEY_DIGITS + 1,
                                           report->key, SESSION_KEY_DIGITS / 2);
        reply_writer->agreed = g_strdup(report->agreed);
        if (!report->repeats)
            write_verdict(reply_writer, check);
    }
    if (conflict)
        g_string_assign(reply_writer->reproducer, report->reproducer->str);
    if (reply_writer->talks)
        send_held(reply_writer);
}

size_t reply_writer_size(const struct reply_writer *reply_writer)
{
    return MAX(reply_writer->transcript->len, reply_writer->lead_up->len);
}

void reply_writer_end(struct reply_writer *reply_writer)
{
    g_string_append_len(reply_writer->transcript, reply_writer->lead_up->str,
                        (gssize)reply_writer->lead_up->len);
    send_held(reply_writer);
}
