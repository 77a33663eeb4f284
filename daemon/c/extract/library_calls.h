/* Finds the pointers that a program gives the C library, and that a verifier's model of the
 * function may not check. */
#pragma once

#include "c/extract/site_fields.h"

/* For a call, or a reference to a function: whether it is one of C_IO_FUNCTIONS. */
bool library_names_io_function(CXCursor cursor);

bool library_passes_io_buffer(CXCursor call);

/* Returns false unless the node is an argument that must point to a stream or to a whole lock. */
bool library_find_handle(const struct ancestry *node, struct c_site *site);
