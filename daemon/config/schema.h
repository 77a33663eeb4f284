/* Reads a YAML file into a struct, as a table of fields describes it. Every mistake is reported
 * as "file:line: key: what was expected". Keys match in either letter case, with - or _. */
#pragma once

#include "base/error.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { SCHEMA_MAX_BYTES = 64 * 1024 }; /* of a file */

enum field_type {
    FIELD_FLAG,    /* bool */
    FIELD_COUNT,   /* unsigned, from min to max */
    FIELD_NUMBER,  /* double, from min to max */
    FIELD_TEXT,    /* const char * */
    FIELD_TEXTS,   /* struct texts; a lone text is a list of one */
    FIELD_WEIGHTS, /* struct weights: a mapping of texts to numbers from min to max */
    FIELD_GROUP,   /* a nested mapping, whose `fields` count their offsets from `offset` */
    FIELD_LIST,    /* struct list: mappings of `fields`, each read into `item_size` bytes */
    FIELD_NAMED,   /* the same, from a mapping; an item starts with its key, a const char * */
};

struct texts {
    const char **items;
    size_t count;
};

struct weights {
    struct texts keys;
    double *values;
};

struct list {
    void *items;
    size_t count;
};

/* Returns NULL for a good text, or else what was expected. */
typedef const char *(*text_check)(const char *text, const void *context);

/* A table of these ends with a NULL key. */
struct field {
    const char *key;
    enum field_type type;
    size_t offset;
    bool required;
    double min, max;
    text_check check;
    size_t line_offset; /* of an unsigned that gets the value's line, unless it is 0 */
    const struct field *fields;
    size_t item_size;
};

struct schema {
    const struct field *fields;
    const void *context; /* for the checks */
    GPtrArray *memory;   /* takes everything allocated for the result, to free with g_free */
    bool open;           /* unknown keys are ignored */
};

/* Fields that `text` leaves out keep their values. `path` is only for messages. */
int schema_parse(const struct schema *schema, const char *path, const GString *text, void *target,
                 struct error *error);
int schema_load(const struct schema *schema, const char *path, void *target, struct error *error);
