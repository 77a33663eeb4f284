#include "client/lib/caller.h"

#include "base/file.h"
#include "base/outcome.h"
#include "base/paths.h"
#include "client/lib/tally.h"
#include "client/lib/winners.h"

#include <errno.h>
#include <fcntl.h>

#define SLOW_S 1.0
#define MAX_WINNERS_BYTES ((size_t)64 << 20)

static const char *given_or_set(const char *given, const char *variable)
{
    const char *value = given && *given ? given : g_getenv(variable);
    return value && *value ? value : NULL;
}

static int read_switch(const char *variable, protobuf_c_boolean *on, struct error *error)
{
    static const char *const words[] = {"0", "1", "false", "true", "no", "yes", "off", "on"};
    const char *value = given_or_set(NULL, variable);
    for (size_t i = 0; value && i < G_N_ELEMENTS(words); i++) {
        if (g_ascii_strcasecmp(value, words[i]) == 0) {
            *on = *on || i % 2;
            return 0;
        }
    }
    return value ? error_set(error, -EINVAL, "%s must be 1 or 0, not \"%.40s\"", variable, value)
                 : 0;
}

static int read_timeout(Vsel__Solve *solve, struct error *error)
{
    const char *value = given_or_set(NULL, "VSEL_TIMEOUT");
    if (!value || solve->check_timeout_s > 0 || solve->timeout_s > 0 ||
        solve->wall_check_timeout_s > 0 || solve->wall_timeout_s > 0)
        return 0;
    char *end;
    solve->check_timeout_s = g_ascii_strtod(value, &end);
    return *end ? error_set(error, -EINVAL,
                            "VSEL_TIMEOUT must be a number of seconds, not \"%.40s\"", value)
                : 0;
}

static int load(const char *path, bool may_be_absent, GHashTable **winners, struct error *error)
{
    if (!path)
        return 0;
    *winners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GString) text = g_string_new(NULL);
    int r = file_read(path, MAX_WINNERS_BYTES, text, error);
    if (r == -ENOENT && may_be_absent)
        return 0;
    return r < 0 ? r : winners_parse(path, text, *winners, error);
}

int caller_prepare(struct caller *caller, struct error *error)
{
    Vsel__Solve *solve = &caller->solve;
    solve->label = (char *)given_or_set(solve->label, "VSEL_LABEL");
    if (!caller->without_winners) {
        solve->solver = (char *)given_or_set(solve->solver, "VSEL_SOLVER");
        caller->record = given_or_set(caller->record, "VSEL_RECORD");
        caller->replay = given_or_set(caller->replay, "VSEL_REPLAY");
    }
    const char *tally = given_or_set(NULL, TALLY_VARIABLE),
               *after = given_or_set(NULL, KEEP_AFTER_VARIABLE);
    caller->tally = tally ? fopen(tally, "r+e") : NULL;
    if (caller->tally) /* without making the file again once its run is over */
        fcntl(fileno(caller->tally), F_SETFL, O_APPEND);
    caller->keep = given_or_set(NULL, KEEP_VARIABLE);
    solve->keep_after_s = !caller->keep ? 0 : after ? g_ascii_strtod(after, NULL) : SLOW_S;
    int r = read_switch("VSEL_CROSS_CHECK", &solve->cross_check, error);
    if (r == 0)
        r = read_switch("VSEL_NO_CACHE", &solve->no_cache, error);
    if (r == 0)
        r = read_timeout(solve, error);
    if (r == 0)
        r = load(caller->record, true, &caller->recorded, error);
    if (r == 0)
        r = load(caller->replay, g_strcmp0(caller->replay, caller->record) == 0, &caller->replayed,
                 error);
    return r < 0 ? -EINVAL : 0;
}

void caller_done(struct caller *caller)
{
    g_clear_pointer(&caller->tally, fclose);
    g_clear_pointer(&caller->recorded, g_hash_table_unref);
    g_clear_pointer(&caller->replayed, g_hash_table_unref);
}

void caller_queue_winners(const struct caller *caller, struct channel *channel)
{
    if (!caller->replayed)
        return;
    g_autoptr(GString) lines = g_string_new(NULL);
    GHashTableIter entries;
    void *key, *winner;
    g_hash_table_iter_init(&entries, caller->replayed);
    for (bool more = true; more; g_string_truncate(lines, 0)) {
        while (lines->len < FRAME_CHUNK_BYTES &&
               (more = g_hash_table_iter_next(&entries, &key, &winner)))
            g_string_append_printf(lines, "%s %s\n", (char *)key, (char *)winner);
        channel_queue(channel, 0, FRAME_REQUEST(WINNERS, winners, lines->str));
    }
}

static int save_query(const GString *script, const char *folder, const char *key, char **path,
                      struct error *error)
{
    g_autofree char *name = g_strdup_printf("%.*s.smt2", (int)strspn(key, "0123456789abcdef"), key);
    g_autofree char *file = g_build_filename(folder, name, NULL);
    g_autoptr(GError) failure = NULL;
    g_mkdir_with_parents(folder, 0700);
    if (!g_file_set_contents_full(file, script->str, (gssize)script->len,
                                  G_FILE_SET_CONTENTS_CONSISTENT, 0600, &failure))
        return error_set(error, -EIO, "cannot save the query: %s", failure->message);
    *path = g_steal_pointer(&file);
    return 0;
}

static void tally(struct caller *caller, const Vsel__Check *check, const char *name,
                  const char *kept)
{
    bool is_named = name && *name && !g_str_equal(name, "-");
    g_autofree char *what = kept ? g_strdup(kept)
                            : is_named
                                ? g_strdup(name)
                                : g_strdup_printf("check %zu of a session with %s", caller->checks,
                                                  program_invocation_short_name);
    tally_append(fileno(caller->tally),
                 &(struct tallied){check->verdict, check->solver, check->cached, check->wall_s,
                                   check->saved_s, what});
}

/* A conflict's query is saved in the user's state folder, because tools often run their solver in a
 * temporary folder. */
int caller_note(struct caller *caller, const struct channel *channel, const Vsel__Check *check,
                const char *name, char **reproducer, struct error *error)
{
    bool is_conflict = verdict_parse(check->verdict) == VERDICT_CONFLICT;
    g_autofree char *state = is_conflict ? path_user_state() : NULL, *kept = NULL;
    g_autofree char *folder =
        is_conflict ? g_build_filename(state, "conflicts", NULL) : g_strdup(caller->keep);
    int r = channel->reproducer->len && folder ? save_query(channel->reproducer, folder, check->key,
                                                            is_conflict ? reproducer : &kept, error)
                                               : 0;
    caller->checks++;
    if (caller->tally)
        tally(caller, check, name, kept);
    if (r < 0)
        return r;
    if (!*check->solver)
        return 0;
    bool adding = caller->recorded && g_strcmp0(caller->replay, caller->record) == 0;
    caller->unrecorded +=
        caller->replayed && !adding && !g_hash_table_contains(caller->replayed, check->key);

    /* A query keeps its first winner, so that the file changes only when the queries do. */
    const char *known = caller->recorded ? g_hash_table_lookup(caller->recorded, check->key) : "";
    if (!caller->recorded || (known && g_str_has_prefix(known, check->verdict)))
        return 0;
    char *winner = g_strconcat(check->verdict, " ", check->agreed, NULL);
    g_hash_table_insert(caller->recorded, g_strdup(check->key), winner);
    return winners_append(caller->record, check->key, winner, error);
}
