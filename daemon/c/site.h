/* A site is a piece of a program at which vsel adds code of its own: to record or feed an input, to
 * check for undefined behaviour that the verifiers miss, or to follow an execution. vsel-extract
 * finds the sites, and prints each on a line of this form, with tabs between the fields:
 *
 *     site: KIND UNIT BEGIN END LINE VARIABLE SHAPE BYTES COUNT CONST TYPE NAME
 *
 * BEGIN and END are offsets in the unit's file. A site comes before the sites inside it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define C_EXTRACT_SITE "site: "
#define C_THREAD_START "pthread_create"

enum c_site_kind {
    /* Inputs. The last two have no extent. */
    C_SITE_CALL,      /* of a function such as nondet_int */
    C_SITE_BLOCK,     /* a harness's call of malloc, for numbers or characters */
    C_SITE_PARAMETER, /* of the entry function; it is at the start of the body */
    C_SITE_VARIABLE,  /* that a harness leaves uninitialised; it is after the declaration */

    C_SITE_SIZE, /* the argument of the block's call, which is the site before this one */

    /* Checks. A flag says whether anything may have been stored in a variable. */
    C_SITE_FLAG,  /* its declaration, at the start of the function, which no jump can pass */
    C_SITE_CLEAR, /* where the variable begins to live; or the condition of a switch around it */
    C_SITE_SET,   /* before the variable's declaration, if that has an initialiser */
    C_SITE_READ,  /* an expression that reads it; without a flag, in its own initialiser */
    C_SITE_ASSIGNMENT, /* to the whole of a scalar */
    C_SITE_STORE,      /* any other assignment whose value is not used */
    C_SITE_EXPOSURE,   /* any other expression that stores to it, or gives its address */
    C_SITE_CONVERSION, /* a floating-point value that is converted to the site's integer type */
    C_SITE_INDEX,      /* into an array of `count` elements that a pointer leads to */
    C_SITE_ADDRESS, /* an index below `count` that only gives an address inside a larger object */
    C_SITE_HANDLE,  /* points to `bytes` for the function `type`, or is one of three in `name` */
    C_SITE_LENGTH,  /* of an array of variable length */
    C_SITE_COPY,    /* the body of a function that takes the address of the named parameter */

    /* For executions. */
    C_SITE_BODY,   /* just inside a function */
    C_SITE_STEP,   /* before a branch, the body of a loop, a case or a goto */
    C_SITE_UNUSED, /* the body of a function that nothing reaches */
    C_SITE_ENTRY,  /* after the entry function, with its arguments as name and parameters as type */

    /* As c/extract/thread_ids.h explains. The two of one call have the same `count`. */
    C_SITE_THREAD_START, /* the call, with the type and the text of the id's place */
    C_SITE_THREAD_ID,    /* that place, in its first argument */

    /* At the end of a declaration without a value. It names the variable or its first element. */
    C_SITE_UNSET,
    C_SITE_KIND_COUNT
};

/* What the bytes of a value mean. */
enum c_shape {
    C_SHAPE_NONE = '-',
    C_SHAPE_SIGNED = 'i',
    C_SHAPE_UNSIGNED = 'u',
    C_SHAPE_BOOL = 'b',
    C_SHAPE_FLOAT = 'f',
    C_SHAPE_ARRAY = 'a',
};

/* The largest array that is an input, and the part of a block that is. */
enum { C_MAX_INPUT_BYTES = 4096 };

struct c_site {
    enum c_site_kind kind;
    uint32_t unit, begin, end; /* the offsets are in the whole text */
    uint32_t file, line;       /* the file is an index, as in a line marker */
    uint32_t variable;         /* the number of a flag, from 1 */
    enum c_shape shape;
    uint32_t bytes, count; /* an array or a block has `count` elements in those bytes */
    bool is_const;
    const char *type, *name; /* for an array or a block, the type is that of an element */
};
