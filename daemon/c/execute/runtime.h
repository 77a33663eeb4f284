/* The runtime that vsel-execute links into a user's program, to run it on recorded inputs or under
 * libFuzzer. It is built without sanitizers and needs only the C library. c/instrument.c writes the
 * calls that the program makes, and vsel-execute redirects its calls of malloc, exit and the like.
 */
#pragma once

#include "c/execution.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* run.c: one run of the program. */

struct run_order {
    unsigned wanted;     /* a bit for each ending */
    uint64_t most_steps; /* once it has taken an input */
    bool keeps_log;      /* for run_report */
    /* An invalid access ends the process. This is called first. */
    void (*on_crash)(enum c_ending ending);
};

enum c_ending run_program(const struct run_order *order);

/* Of the last run. */
uint64_t run_steps(void);
bool run_has_taken_input(void);

/* Writes the report of the last run. */
void run_report(int fd, enum c_ending ending);

/* Ends the run. `fault` and `file` may be NULL. */
_Noreturn void run_end(enum c_ending ending, const char *fault, const char *file, unsigned line);

/* As run_end, but the process is about to end too. */
void run_crash(enum c_ending ending, const char *fault);

static inline _Noreturn void run_abandon(void)
{
    run_end(C_ENDING_UNCLEAR, NULL, NULL, 0);
}

/* inputs.c: where the program's inputs come from. */

/* Returns false if there is no file of recorded inputs. */
bool inputs_load_recorded(void);
void inputs_use_bytes(const uint8_t *bytes, size_t length);
void inputs_take(unsigned site, uint8_t *value, size_t bytes, int shape);

/* Whether the run has taken all the recorded inputs, and no others. */
bool inputs_are_exact(void);

/* memory.c: the program's variables and its heap. */

/* Puts them back as they were before the first call. */
void memory_reset(void);

/* Remembers them, with the part of the stack between the two addresses. */
void memory_remember(const char *stack, const char *stack_end);

/* Whether they are as they were remembered. */
bool memory_is_unchanged(const char *stack);

/* What the program calls, by the names that the linker knows. */

#define CALLED_AS(name) __asm__("__vsel_" #name)

void program_run(void) CALLED_AS(run); /* the program defines this one */
void program_input(unsigned site, void *value, size_t bytes, int shape) CALLED_AS(input);
void program_argument(unsigned site, void *value, size_t bytes, int shape) CALLED_AS(argument);
_Noreturn void program_violation(const char *mark, const char *file, unsigned line)
    CALLED_AS(violation);
_Noreturn void program_stop(void) CALLED_AS(stop);
void *program_malloc(size_t bytes) CALLED_AS(malloc);
void *program_calloc(size_t count, size_t each) CALLED_AS(calloc);
void *program_realloc(void *block, size_t bytes) CALLED_AS(realloc);
void program_free(void *block) CALLED_AS(free);
