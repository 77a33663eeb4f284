/* Reads one of SV-COMP's task definitions. */
#pragma once

#include "base/outcome.h"
#include "config/schema.h"

struct task_property {
    const char *file;
    const char *expected; /* or NULL */
};

/* Paths are as written, and relative to the task file. */
struct task_file {
    struct texts inputs;
    struct list properties;            /* of struct task_property */
    const char *language, *data_model; /* each may be NULL */
};

/* `memory` takes what the result needs, to free with g_free. `path` is for messages. */
int task_file_parse(const char *path, const GString *text, struct task_file *out, GPtrArray *memory,
                    struct error *error);
