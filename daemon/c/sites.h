/* The sites of a task, as vsel-extract has printed them. Any thread. */
#pragma once

#include "c/site.h"
#include "c/source.h"

/* What stands before each unit that vsel-extract or a verifier reads. */
#define C_UNIT_HEADING "# 1 \"input\"\n"

/* The beginning or the end of a site. A site without an extent has only a beginning. */
struct c_edge {
    uint32_t offset, site;
    bool is_end;
};

struct c_sites {
    GArray *all;   /* of struct c_site, in the order of the text; a site's number is its index */
    GArray *edges; /* of struct c_edge, in the order of the text */
    bool has_entry;
};

void c_sites_init(struct c_sites *sites);
void c_sites_done(struct c_sites *sites);

/* Takes a line without its prefix, and keeps its texts in `texts`. Returns false if the line does
 * not fit the source. */
bool c_sites_read(struct c_sites *sites, const char *line, const struct c_source *source,
                  GStringChunk *texts);

/* Call after the last line. Returns false if two sites overlap. */
bool c_sites_finish(struct c_sites *sites);

/* NULL if there is no such site. */
const struct c_site *c_site_at(const struct c_sites *sites, uint64_t number);

/* Appends FILE:LINE, with the file's alias. */
void c_site_append_place(const struct c_site *site, GString *out);
