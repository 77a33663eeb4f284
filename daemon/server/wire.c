#include "server/wire.h"

enum { MAX_REASON_BYTES = 16384 };

Vsel__Run **wire_runs(const GArray *runs)
{
    Vsel__Run **list = g_malloc(runs->len * (sizeof(Vsel__Run *) + sizeof(Vsel__Run)) + 1);
    Vsel__Run *messages = (Vsel__Run *)(list + runs->len);
    for (size_t i = 0; i < runs->len; i++) {
        const struct run *run = &g_array_index(runs, struct run, i);
        Vsel__Run *message = list[i] = &messages[i];
        vsel__run__init(message);
        message->solver = (char *)run->solver;
        message->version = (char *)run->version;
        message->status = (char *)run_status_name(run->status);
        message->trusted = run->trusted;
        message->cpu_s = run->cpu_s;
        message->wall_s = run->wall_s;
        message->peak_bytes = run->peak_bytes;
        message->audit = run->audit;
        message->host = (char *)(run->host ? run->host : g_get_host_name());
    }
    return list;
}

void wire_reply_bytes(struct request *request, Vsel__Reply__BodyCase kind, const char *bytes,
                      size_t length)
{
    for (size_t at = 0; at < length; at += FRAME_CHUNK_BYTES) {
        ProtobufCBinaryData piece = {MIN(length - at, FRAME_CHUNK_BYTES), (uint8_t *)bytes + at};
        Vsel__Reply *reply = FRAME_REPLY(OUTPUT, output, piece);
        reply->body_case = kind;
        request_reply(request, reply);
    }
}

void wire_reply_check(struct request *request, const struct check_result *check, Vsel__Check more)
{
    const char *why = check->reason ? check->reason : "";
    g_autofree char *reason = g_utf8_make_valid(why, (gssize)strnlen(why, MAX_REASON_BYTES));
    g_autofree Vsel__Run **runs = wire_runs(check->runs);
    Vsel__Check message = more;
    message.verdict = (char *)verdict_name(check->verdict);
    message.solver = (char *)(check->solver ? check->solver : "");
    g_autofree char *agreed = g_strjoin(",", check->solver, check->confirmer, NULL);
    message.agreed = agreed;
    message.wall_s = check->wall_s;
    message.reason = reason;
    message.n_runs = check->runs->len;
    message.runs = runs;
    message.cached = check->cached;
    message.saved_s = check->saved_s;
    message.checked = (char *)checked_name(check->checked);
    request_reply(request, FRAME_REPLY(CHECK, check, &message));
}

char *wire_time(int64_t time)
{
    g_autoptr(GDateTime) moment = g_date_time_new_from_unix_utc(time);
    return moment ? g_date_time_format_iso8601(moment) : g_strdup("");
}
