/* libvsel: a blocking client for vseld. Build with `pkg-config --cflags --libs vsel`.
 *
 * A connection belongs to one thread at a time. Functions that can fail return a negative errno
 * value, and vsel_error then says what happened:
 *
 *     -EINVAL  the request was refused
 *     -EBUSY   the daemon's queue is full
 *
 * After any other failure the connection can only be closed. A script that the solvers reject is no
 * failure of a call: it shows in the replies. The variables VSEL_LABEL, VSEL_CROSS_CHECK and the
 * like apply as they do to vsel-smt. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define VSEL_API __attribute__((visibility("default")))

struct vsel;

/* Zero asks for the default of each. */
struct vsel_options {
    double timeout_s;       /* for all checks together */
    double check_timeout_s; /* for each check */
    unsigned cores;         /* the most that a race may use */
    const char *solver;     /* run only this one */
    const char *name;       /* what `vselctl history` calls the request */
    const char *label;      /* what it groups it under */
    bool cross_check;       /* count a verdict only when two solver programs agree */
    bool no_cache;
};

/* The result of one check. Its texts last until the callback returns, and none is NULL. */
struct vsel_check {
    const char *verdict; /* "sat", "unsat", "unknown", "conflict" or "error" */
    const char *solver;  /* whose verdict it is */
    const char *reason;  /* why there is none */
    const char
        *output; /* the replies to the check and the commands around it; empty in a session */
    const char *reproducer; /* for a conflict, the path of a file that holds its query */
    double wall_s;
    bool cached;
};

typedef void (*vsel_check_callback)(const struct vsel_check *check, void *data);

/* With a NULL `socket`, it looks where vselctl does, and starts the user's own daemon if need be.
 * `*vsel` is set even on failure, for vsel_error, and must be closed. */
VSEL_API int vsel_open(const char *socket, struct vsel **vsel);

/* Solves a whole SMT-LIB script, calling `on_check` for each of its checks in order. A script that
 * the solvers reject ends with one "error". `options` may be NULL. */
VSEL_API int vsel_solve(struct vsel *vsel, const char *script, size_t length,
                        const struct vsel_options *options, vsel_check_callback on_check,
                        void *data);

/* Starts a session: a conversation as with one solver, which keeps its state between calls. A
 * connection has one at a time, and cannot solve meanwhile. `options` and `on_check` may be NULL.
 */
VSEL_API int vsel_session_begin(struct vsel *vsel, const struct vsel_options *options,
                                vsel_check_callback on_check, void *data);

/* Sends SMT-LIB text, and waits until every whole command in it has been answered. `*replies` is
 * what a solver would have printed, and lasts until the next call. (exit), or text that cannot be
 * read, ends the session. */
VSEL_API int vsel_session_say(struct vsel *vsel, const char *commands, const char **replies);

/* Ends the session, if it is still going, and frees its solvers. */
VSEL_API int vsel_session_end(struct vsel *vsel);

VSEL_API const char *vsel_error(const struct vsel *vsel);

/* Cancels what is under way. NULL is allowed. */
VSEL_API void vsel_close(struct vsel *vsel);

#ifdef __cplusplus
}
#endif
