/* libvsel: a blocking client for vseld. Build with `pkg-config --cflags --libs vsel`.
 *
 * A connection belongs to one thread at a time. Functions that can fail return a negative errno
 * value, and vsel_error then says what happened:
 *
 *     -EINVAL  the request was refused
 *     -EBUSY   the daemon's queue is full
 *
 * After any other failure the connection can only be closed. A call does not fail when the solvers
 * reject the script: their error is in the replies. The environment variables VSEL_LABEL,
 * VSEL_CROSS_CHECK and the like apply as they do to vsel-smt. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define VSEL_API __attribute__((visibility("default")))

struct vsel;

/* A member that is 0 or NULL gets its default. */
struct vsel_options {
    double timeout_s;       /* for all checks together */
    double check_timeout_s; /* for each check */
    unsigned cores;         /* the most that a race may use */
    const char *solver;     /* run only this solver */
    const char *name;       /* the request's name in `vselctl history` */
    const char *label;      /* a tag, such as a project's name, to group requests by */
    bool cross_check;       /* accept a verdict only when two different solvers agree */
    bool no_cache;
};

/* The result of one check. Its strings are never NULL, and are valid until the callback returns. */
struct vsel_check {
    const char *verdict;    /* "sat", "unsat", "unknown", "conflict" or "error" */
    const char *solver;     /* the solver that gave the verdict */
    const char *reason;     /* why there is no verdict, or "" */
    const char *output;     /* the replies to the check and nearby commands; "" in a session */
    const char *reproducer; /* for a conflict, the path of a file that holds its query */
    double wall_s;
    bool cached;
};

typedef void (*vsel_check_callback)(const struct vsel_check *check, void *data);

/* Connects to the daemon. With a NULL `socket`, it looks where vselctl does, and starts the user's
 * own daemon if needed. `*vsel` is set even on failure, so that vsel_error works, and must always
 * be closed. */
VSEL_API int vsel_open(const char *socket, struct vsel **vsel);

/* Solves a whole SMT-LIB script, calling `on_check` for each of its checks in order. A script that
 * the solvers reject ends with one "error". `options` may be NULL. */
VSEL_API int vsel_solve(struct vsel *vsel, const char *script, size_t length,
                        const struct vsel_options *options, vsel_check_callback on_check,
                        void *data);

/* Starts a session: an interactive conversation, as with a single solver, whose assertions persist
 * between calls. A connection can hold one session at a time, and cannot call vsel_solve meanwhile.
 * `options` and `on_check` may be NULL. */
VSEL_API int vsel_session_begin(struct vsel *vsel, const struct vsel_options *options,
                                vsel_check_callback on_check, void *data);

/* Sends SMT-LIB text, and waits until every complete command in it has been answered. `*replies` is
 * what a solver would have printed, and is valid until the next call. The session ends at (exit),
 * or at text that cannot be parsed. */
VSEL_API int vsel_session_say(struct vsel *vsel, const char *commands, const char **replies);

/* Ends the session, if it is still going, and frees its solvers. */
VSEL_API int vsel_session_end(struct vsel *vsel);

/* The message for the latest failure. */
VSEL_API const char *vsel_error(const struct vsel *vsel);

/* Cancels any unfinished request, and frees the connection. NULL is allowed. */
VSEL_API void vsel_close(struct vsel *vsel);

#ifdef __cplusplus
}
#endif
