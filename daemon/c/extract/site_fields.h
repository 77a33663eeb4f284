/* Fills in the place and the type of a site from libclang's cursors. */
#pragma once

#include "c/extract/cursors.h"
#include "c/site.h"

struct c_site site_over(enum c_site_kind kind, CXCursor cursor);

/* One without an extent, with the cursor's line. */
struct c_site site_at(enum c_site_kind kind, CXCursor cursor, unsigned offset);

/* Returns false unless any bytes are a value of the element's type. */
bool site_take_elements(struct c_site *site, CXType element, long long bytes);

/* Gives the site the type of the cursor. Returns false if an input cannot have that. */
bool site_take_type(struct c_site *site, CXCursor cursor);
