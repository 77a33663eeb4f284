/* libvsel: a blocking client for vseld. Build with `pkg-config --cflags --libs vsel`.
 *
 * A connection belongs to one thread at a time. Functions that can fail return a negative errno
 * value, and vsel_error then says what happened. */
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define VSEL_API __attribute__((visibility("default")))

struct vsel;

/* Zero asks for the default of each. */
struct vsel_options {
    double timeout_s;   /* for all of the script's checks together */
    unsigned cores;     /* the most that the race may use */
    const char *solver; /* run only this one */
    const char *name;   /* what `vselctl history` calls the request */
};

/* The result of one check. Its texts last until the callback returns. */
struct vsel_check {
    const char *verdict; /* "sat", "unsat", "unknown", "conflict" or "error" */
    const char *solver;  /* whose verdict it is, or "" */
    const char *reason;  /* why there is none, or "" */
    const char *output;  /* the replies to the check and the commands around it, as SMT-LIB */
    double wall_s;
};

/* With a NULL `socket`, it looks where vselctl does, and starts the user's own daemon if need be.
 * `*vsel` is set even on failure, for vsel_error, and must be closed. */
VSEL_API int vsel_open(const char *socket, struct vsel **vsel);

/* Solves an SMT-LIB script, calling `on_check` for each of its checks in order. A script that the
 * solvers reject ends with one "error", which is no failure of this call. `options` may be NULL.
 * -EINVAL: the request was refused. -EBUSY: the daemon's queue is full. After any other failure the
 * connection can only be closed. */
VSEL_API int vsel_solve(struct vsel *vsel, const char *script, size_t length,
                        const struct vsel_options *options,
                        void (*on_check)(const struct vsel_check *check, void *data), void *data);

VSEL_API const char *vsel_error(const struct vsel *vsel);

/* NULL is allowed. */
VSEL_API void vsel_close(struct vsel *vsel);

#ifdef __cplusplus
}
#endif
