#include "smt/transcript.h"

#include "base/text.h"

/* Of one solver. Past this, a reproducer has only the live commands. */
enum { MAX_MIB = 8 };

struct smt_transcript {
    GString *commands;     /* NULL once they are too long */
    size_t checked_length; /* up to the end of the latest check */
    char logic[SMT_MAX_LOGIC];
};

struct smt_transcripts {
    GHashTable *by_solver;
};

static void free_transcript(void *transcript)
{
    text_free(((struct smt_transcript *)transcript)->commands);
    g_free(transcript);
}

struct smt_transcripts *smt_transcripts_new(void)
{
    struct smt_transcripts *all = g_new(struct smt_transcripts, 1);
    all->by_solver = g_hash_table_new_full(NULL, NULL, NULL, free_transcript);
    return all;
}

void smt_transcripts_free(struct smt_transcripts *all)
{
    g_hash_table_unref(all->by_solver);
    g_free(all);
}

struct smt_transcript *smt_transcripts_begin(struct smt_transcripts *all, const char *solver)
{
    if (!all)
        return NULL;
    struct smt_transcript *transcript = g_hash_table_lookup(all->by_solver, solver);
    if (!transcript) {
        transcript = g_new0(struct smt_transcript, 1);
        g_hash_table_insert(all->by_solver, (char *)solver, transcript);
    }
    smt_transcript_clear(transcript);
    return transcript;
}

void smt_transcript_clear(struct smt_transcript *transcript)
{
    if (!transcript)
        return;
    text_free(transcript->commands);
    *transcript = (struct smt_transcript){.commands = g_string_new(NULL)};
}

void smt_transcript_set_logic(struct smt_transcript *transcript, const char *logic)
{
    if (transcript)
        g_strlcpy(transcript->logic, logic, sizeof transcript->logic);
}

void smt_transcript_add(struct smt_transcript *transcript, const char *command, size_t length)
{
    if (!transcript || !transcript->commands)
        return;
    if (transcript->commands->len + length > MAX_MIB * MIB)
        text_free(g_steal_pointer(&transcript->commands));
    else
        g_string_append_c(g_string_append_len(transcript->commands, command, (gssize)length), '\n');
}

void smt_transcript_note_check(struct smt_transcript *transcript)
{
    if (transcript && transcript->commands)
        transcript->checked_length = transcript->commands->len;
}

static bool have_same_commands(const struct smt_transcript *one, const struct smt_transcript *other)
{
    return one->checked_length == other->checked_length &&
           memcmp(one->commands->str, other->commands->str, one->checked_length) == 0;
}

/* Of equal ones, one with a logic is kept, since some solvers need that. */
static void add_distinct(GPtrArray *distinct, struct smt_transcript *transcript)
{
    for (size_t i = 0; i < distinct->len; i++) {
        if (have_same_commands(distinct->pdata[i], transcript)) {
            if (!smt_logic_is_open(transcript->logic))
                distinct->pdata[i] = transcript;
            return;
        }
    }
    g_ptr_array_add(distinct, transcript);
}

/* The options that vsel sets by itself can steer a solver too. */
static void print_preparations(const struct smt_state *state, GString *out)
{
    for (unsigned kind = 0; kind < SMT_COMMAND_COUNT; kind++)
        if (state->prepared_for >> kind & 1)
            g_string_append_printf(out, "(set-option :%s true)\n", smt_commands[kind].needs_option);
}

void smt_transcripts_print(const struct smt_transcripts *all, const struct smt_state *state,
                           const struct smt_command *check, const GArray *runs, GString *out)
{
    g_autoptr(GPtrArray) distinct = g_ptr_array_new();
    bool cut = false;
    for (size_t i = 0; all && i < runs->len; i++) {
        const struct run *run = &g_array_index(runs, struct run, i);
        struct smt_transcript *transcript = g_hash_table_lookup(all->by_solver, run->solver);
        if (!transcript || !(run_status_verdict(run->status) || run->status == RUN_BAD_MODEL))
            continue;
        cut |= !transcript->commands;
        if (transcript->commands && transcript->checked_length)
            add_distinct(distinct, transcript);
    }
    for (size_t i = 0; i < distinct->len; i++) {
        const struct smt_transcript *transcript = distinct->pdata[i];
        if (i)
            g_string_append(out, "; Another solver came to the same check this way:\n(reset)\n");
        print_preparations(state, out);
        smt_state_print_options(state, out);
        if (*transcript->logic)
            g_string_append_printf(out, "(set-logic %s)\n", transcript->logic);
        g_string_append_len(out, transcript->commands->str, (gssize)transcript->checked_length);
    }
    if (cut)
        g_string_append_printf(out,
                               "; A solver had read over %d MiB, so its earlier checks and closed "
                               "scopes are left out.\n%s",
                               MAX_MIB, distinct->len ? "(reset)\n" : "");
    if (cut || !distinct->len) {
        print_preparations(state, out);
        smt_state_print(state, check, out);
    }
}
