/* Makes one request for each of many inputs, several at a time, and prints the results in the
 * order of the inputs. */
#pragma once

#include "client/ctl/c/program.h"
#include "client/ctl/paths.h"

struct batch {
    struct cli *cli;
    const GPtrArray *paths;
    const char *doing; /* the label of the progress bar */
    void *data;        /* for the functions below */

    /* Returns the request for an input. It must stay valid until the next call. */
    Vsel__Request *(*ask)(struct batch *batch, size_t index);
    /* Optional. Appends to `out` what to print for a reply other than Done. */
    void (*show)(struct batch *batch, const char *path, const Vsel__Reply *reply, GString *out);
    /* Optional. Appends what to print for an input that was unreadable or refused. The error
     * message has been printed already. */
    void (*show_failure)(struct batch *batch, size_t index, const char *why, GString *out);
    /* Optional. Returns the property to check in a C input, or NULL for an SMT-LIB script. Without
     * this function, the command and the file's name decide. */
    const char *(*property_of)(const struct batch *batch, size_t index);

    struct program program; /* the C task that was sent last */
};

/* Runs the whole batch. Returns false if the connection failed. */
bool batch_run(struct batch *batch);
