/* Makes one request for each of many inputs, several at a time, and prints the results in the
 * order of the inputs. */
#pragma once

#include "client/ctl/c/program.h"
#include "client/ctl/paths.h"

struct batch {
    struct cli *cli;
    const GPtrArray *paths;
    const char *doing; /* for the progress bar */
    void *data;

    /* The request for an input. It must last until the next call. */
    Vsel__Request *(*ask)(struct batch *batch, size_t index);
    /* Optional. Appends what to print for a reply other than Done. */
    void (*show)(struct batch *batch, const char *path, const Vsel__Reply *reply, GString *out);
    /* Optional. The same for an input that was unreadable or refused; the user has been told. */
    void (*show_failure)(struct batch *batch, size_t index, const char *why, GString *out);
    /* Optional. An input's property, or NULL if it is a script. Otherwise its name tells. */
    const char *(*property_of)(const struct batch *batch, size_t index);

    struct program program; /* the task that was sent last */
};

/* Returns false if the connection failed. */
bool batch_run(struct batch *batch);
