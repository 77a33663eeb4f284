/* A transcript is what one solver of a session has read since its start or its last reset. A
 * solver's fault may show only after earlier checks and scopes, so the reproducer of a conflict
 * needs the transcript. */
#pragma once

#include "smt/state.h"

struct smt_transcript;
struct smt_transcripts;

struct smt_transcripts *smt_transcripts_new(void);
void smt_transcripts_free(struct smt_transcripts *all);

/* Starts an empty transcript for a new process of that solver, whose name is interned. The
 * transcript lasts as long as `all`. If `all` is NULL the result is NULL, which the next four
 * functions accept. */
struct smt_transcript *smt_transcripts_begin(struct smt_transcripts *all, const char *solver);

void smt_transcript_clear(struct smt_transcript *transcript);
void smt_transcript_set_logic(struct smt_transcript *transcript, const char *logic);
void smt_transcript_add(struct smt_transcript *transcript, const char *command, size_t length);
void smt_transcript_note_check(struct smt_transcript *transcript);

/* Appends a script that replays, up to `check`, the transcripts of those `runs` that have a
 * verdict. Transcripts that differ are separated by (reset). `all` may be NULL. */
void smt_transcripts_print(const struct smt_transcripts *all, const struct smt_state *state,
                           const struct smt_command *check, const GArray *runs, GString *out);
