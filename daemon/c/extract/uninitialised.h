/* Follows the local variables of one function, to find the sites that check whether one is
 * read before anything can have been stored in it. */
#pragma once

#include "c/extract/cursors.h"
#include "c/site.h"

#include <glib.h>
#include <stdbool.h>

struct unset_variable {
    unsigned number;
    const char *name;
    CXCursor block;          /* that declares it */
    unsigned declared_at;    /* the offset of that statement */
    unsigned initialised_at; /* the offset at which its initialiser ends, or 0 */
    unsigned set_from; /* the offset from which it is certainly set, unless there are jumps; or 0 */
    bool may_be_unset; /* at one of its reads */
    bool is_read, is_stored, is_exposed;
    bool is_lost; /* it is used in a way that no site can follow */
};

/* Whether the declaration is that of a variable which can be followed. */
bool unset_variable_fits(CXCursor declaration);

/* Takes a reference to the variable. Returns the expression that is a site, with its `kind`, or
 * NULL if there is none. */
const struct ancestry *unset_variable_use(struct unset_variable *variable,
                                          const struct ancestry *reference, enum c_site_kind *kind);

/* Whether a read by that reference is in a scalar's own initialiser, and so certainly too early. */
bool unset_variable_is_premature(const struct unset_variable *variable, CXCursor reference);

/* Whether, once all references have been taken, a value may be read that it got in an earlier round
 * of a loop, although nothing sets it before that loop. For a scalar. */
bool unset_variable_may_carry(const struct unset_variable *variable, unsigned last_target);

/* Whether its sites are needed, once all references have been taken. `last_target` is the offset of
 * the function's last place that a jump leads to, or 0. */
bool unset_variable_needs_flag(const struct unset_variable *variable, unsigned last_target);
