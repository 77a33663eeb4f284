/* Finds the expressions whose undefined behaviour the verifiers miss, other than uninitialised
 * reads: conversions, subscripts of an array inside a larger object, and lengths of arrays. */
#pragma once

#include "c/extract/site_fields.h"

/* Returns false if the node needs no check. */
bool checks_find(const struct ancestry *node, struct c_site *site);

/* Whether the node is a reference to a parameter that gives its address, or that of a part. */
bool checks_exposes_parameter(const struct ancestry *node);
