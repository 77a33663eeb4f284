/* Reads an SV-COMP task definition: a .yml file that names C files and their properties. */
#pragma once

#include "base/outcome.h"
#include "config/schema.h"

struct task_property {
    const char *file;
    const char *expected; /* the expected verdict, or NULL */
};

/* Paths are as written, and relative to the task file. */
struct task_file {
    struct texts inputs;
    struct list properties;            /* of struct task_property */
    const char *language, *data_model; /* each may be NULL */
};

/* The result's allocations are added to `memory`, which must free them with g_free. `path` is only
 * for messages. */
int task_file_parse(const char *path, const GString *text, struct task_file *out, GPtrArray *memory,
                    struct error *error);
