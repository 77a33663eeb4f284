/* The kinds of input. Each has its own solvers, features and selector. */
#pragma once

#include <errno.h>
#include <glib.h>

/* KIND_TABLE is data that has only imported features and runs, such as an ASlib scenario. */
enum kind { KIND_SMT, KIND_C, KIND_TABLE, KIND_COUNT };

/* Gives the names of a kind's features, ended by NULL. */
typedef const char *const *(*feature_names_of)(enum kind kind);

static inline const char *kind_name(enum kind kind)
{
    return kind == KIND_TABLE ? "table" : kind == KIND_C ? "c" : "smt";
}

/* Either letter case; -EINVAL for any other word. */
static inline int kind_parse(const char *name)
{
    for (int kind = 0; kind < KIND_COUNT; kind++)
        if (g_ascii_strcasecmp(name, kind_name((enum kind)kind)) == 0)
            return kind;
    return -EINVAL;
}
