#include "server/teller.h"

#include "base/text.h"
#include "server/wire.h"
#include "smt/info.h"

void teller_init(struct teller *teller, struct request *request, bool talks)
{
    *teller = (struct teller){request, talks, .transcript = g_string_new(NULL),
                              .reproducer = g_string_new(NULL), .lead_up = g_string_new(NULL)};
}

static void forget_held(struct teller *teller)
{
    check_done(&teller->held);
    g_clear_pointer(&teller->key, g_free);
    g_clear_pointer(&teller->agreed, g_free);
}

void teller_done(struct teller *teller)
{
    forget_held(teller);
    text_free(teller->transcript);
    text_free(teller->reproducer);
    text_free(teller->lead_up);
}

static void send_and_empty(struct teller *teller, Vsel__Reply__BodyCase kind, GString *text)
{
    wire_reply_bytes(teller->request, kind, text->str, text->len);
    g_string_truncate(text, 0);
}

static void send_held(struct teller *teller)
{
    if (!teller->held.runs)
        return;
    send_and_empty(teller, teller->talks ? VSEL__REPLY__BODY_TEXT : VSEL__REPLY__BODY_OUTPUT,
                   teller->transcript);
    send_and_empty(teller, VSEL__REPLY__BODY_REPRODUCER, teller->reproducer);
    Vsel__Check more = VSEL__CHECK__INIT;
    more.verdict_at = teller->verdict_at;
    more.key = teller->key;
    more.agreed = teller->agreed;
    wire_reply_check(teller->request, &teller->held, more);
    forget_held(teller);
}

void teller_text(struct teller *teller, const char *text, size_t length, bool follows)
{
    if (teller->talks)
        wire_reply_bytes(teller->request, VSEL__REPLY__BODY_TEXT, text, length);
    else
        g_string_append_len(follows && teller->held.runs ? teller->transcript : teller->lead_up,
                            text, (gssize)length);
}

/* To a tool, a conflict is an unknown: it has no other word for it. */
static void write_verdict(struct teller *teller, const struct check *check)
{
    GString *transcript = teller->transcript;
    g_string_append_len(transcript, teller->lead_up->str, (gssize)teller->lead_up->len);
    g_string_truncate(teller->lead_up, 0);
    teller->verdict_at = transcript->len;
    if (check->verdict == VERDICT_ERROR)
        smt_append_error(transcript, check->reason);
    else
        g_string_append_printf(
            transcript, "%s\n",
            verdict_name(check->verdict == VERDICT_CONFLICT ? VERDICT_UNKNOWN : check->verdict));
}

void teller_check(struct teller *teller, const struct report *report)
{
    const struct check *check = report->check;
    bool conflict = check->verdict == VERDICT_CONFLICT;
    if (report->repeats && teller->held.runs) {
        g_array_append_vals(teller->held.runs, check->runs->data, check->runs->len);
        if (conflict) {
            teller->held.verdict = VERDICT_CONFLICT;
            teller->held.reason =
                g_strdup_printf("%s gave the opposite of: %s", teller->held.solver, check->reason);
            teller->held.solver = NULL;
        }
    } else if (!report->repeats || conflict) {
        send_held(teller);
        teller->held = check_copy(check);
        teller->key = sodium_bin2hex(g_malloc(SESSION_KEY_DIGITS + 1), SESSION_KEY_DIGITS + 1,
                                     report->key, SESSION_KEY_DIGITS / 2);
        teller->agreed = g_strdup(report->agreed);
        if (!report->repeats)
            write_verdict(teller, check);
    }
    if (conflict)
        g_string_assign(teller->reproducer, report->reproducer->str);
    if (teller->talks)
        send_held(teller);
}

size_t teller_size(const struct teller *teller)
{
    return MAX(teller->transcript->len, teller->lead_up->len);
}

void teller_end(struct teller *teller)
{
    g_string_append_len(teller->transcript, teller->lead_up->str, (gssize)teller->lead_up->len);
    send_held(teller);
}
