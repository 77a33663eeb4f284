/* What can be asked of a C program, by name and as one of SV-COMP's property files. */
#pragma once

#include "base/error.h"

#include <glib.h>
#include <stdbool.h>

/* The first four are in the order of Cao's property type. */
enum property {
    PROPERTY_UNREACH_CALL,
    PROPERTY_MEMSAFETY,
    PROPERTY_NO_OVERFLOW,
    PROPERTY_TERMINATION,
    PROPERTY_NO_DATA_RACE,
    PROPERTY_MEMCLEANUP,
    PROPERTY_ASSERTIONS,
    PROPERTY_DEFINED, /* no undefined behaviour */
    PROPERTY_VALID_ACCESS,
    PROPERTY_CONTRACTS,
    PROPERTY_COUNT,
};

#define PROPERTY_NAMES                                                                             \
    "assertions, no-undefined-behaviour, valid-access, contracts, unreach-call, no-overflow, "     \
    "valid-memsafety, valid-memcleanup, termination or no-data-race"
#define PROPERTIES_BY_DEFAULT (1U << PROPERTY_ASSERTIONS | 1U << PROPERTY_DEFINED)
#define PROPERTY_ERROR_FUNCTION "reach_error"

const char *property_name(enum property property);

/* Either letter case and either spelling of behaviour, with - or _; -EINVAL for any other word. */
int property_parse(const char *name);

struct specification {
    unsigned properties;  /* a bit for each */
    char *entry;          /* the function that the program starts in */
    char *error_function; /* of unreach-call, or NULL */
};

/* Fails with -ENOTSUP for a well-formed file about something else, such as test coverage. `path` is
 * for messages. Call specification_done even after a failure. */
int specification_parse(const char *path, const char *text, struct specification *out,
                        struct error *error);
void specification_done(struct specification *specification);

/* The text of a property file. The assertions are written as unreach-call. It is empty for the
 * other properties that SV-COMP does not have. */
char *specification_print(enum property property, const char *entry, const char *error_function);

bool is_c_identifier(const char *text);

/* vselctl declares this name in a program whose build does not round each floating-point result. */
#define PROPERTY_EXCESS_PRECISION "__vsel_excess_precision"
