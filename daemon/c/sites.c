#include "c/sites.h"

enum field { KIND, UNIT, BEGIN, END, LINE, VARIABLE, SHAPE, BYTES, COUNT, CONST, TYPE, NAME };
enum { FIELD_COUNT = NAME + 1 };

void c_sites_init(struct c_sites *sites)
{
    *sites = (struct c_sites){g_array_new(FALSE, FALSE, sizeof(struct c_site)),
                              .edges = g_array_new(FALSE, FALSE, sizeof(struct c_edge))};
}

void c_sites_done(struct c_sites *sites)
{
    g_array_unref(sites->all);
    g_array_unref(sites->edges);
}

/* By the last line marker between the two offsets. */
static uint32_t file_at(const struct c_source *source, uint32_t unit_start, uint32_t offset)
{
    const struct c_marker *markers = (const struct c_marker *)(void *)source->markers->data;
    size_t low = 0, high = source->markers->len;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (markers[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low && markers[low - 1].offset >= unit_start ? markers[low - 1].file : C_NO_FILE;
}

static bool fits_its_kind(const struct c_site *site)
{
    if (site->kind > C_SITE_VARIABLE && site->kind != C_SITE_CONVERSION)
        return site->kind < C_SITE_KIND_COUNT;
    if (site->shape != C_SHAPE_ARRAY)
        return site->kind != C_SITE_BLOCK && site->bytes && site->bytes <= 8;
    return site->count && site->count <= site->bytes && site->bytes <= C_MAX_INPUT_BYTES &&
           site->bytes / site->count <= 8;
}

bool c_sites_read(struct c_sites *sites, const char *line, const struct c_source *source,
                  GStringChunk *texts)
{
    g_auto(GStrv) fields = g_strsplit(line, "\t", FIELD_COUNT);
    if (g_strv_length(fields) < FIELD_COUNT)
        return false;
    uint32_t numbers[TYPE];
    for (size_t i = 0; i < TYPE; i++)
        numbers[i] = (uint32_t)g_ascii_strtoull(fields[i], NULL, 10);
    const uint32_t *ends = (const uint32_t *)(void *)source->unit_ends->data;
    uint32_t unit = numbers[UNIT], heading = strlen(C_UNIT_HEADING);
    if (unit >= source->unit_ends->len)
        return false;
    uint32_t start = unit ? ends[unit - 1] : 0;
    if (numbers[BEGIN] < heading || numbers[END] < numbers[BEGIN] ||
        numbers[END] - heading > ends[unit] - start)
        return false;
    uint32_t begin = start + numbers[BEGIN] - heading;
    struct c_site site = {numbers[KIND],
                          unit,
                          begin,
                          start + numbers[END] - heading,
                          file_at(source, start, begin),
                          numbers[LINE],
                          numbers[VARIABLE],
                          (enum c_shape) * fields[SHAPE],
                          numbers[BYTES],
                          numbers[COUNT],
                          numbers[CONST],
                          g_string_chunk_insert_const(texts, fields[TYPE]),
                          g_string_chunk_insert_const(texts, fields[NAME])};
    if (!fits_its_kind(&site))
        return false;
    /* The function may have its body in another unit. */
    bool is_of_call = site.kind <= C_SITE_BLOCK || site.kind == C_SITE_SIZE;
    if (!is_of_call || !g_hash_table_contains(source->defined, site.name))
        g_array_append_val(sites->all, site);
    sites->has_entry |= site.kind == C_SITE_ENTRY;
    return true;
}

static int by_beginning(const void *one, const void *other)
{
    const struct c_site *a = one, *b = other;
    return (a->begin > b->begin) - (a->begin < b->begin);
}

bool c_sites_finish(struct c_sites *sites)
{
    g_array_sort(sites->all, by_beginning);
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(struct c_edge));
    for (uint32_t number = 0; number <= sites->all->len; number++) {
        const struct c_site *site = c_site_at(sites, number);
        while (open->len) {
            const struct c_edge *inner = &g_array_index(open, struct c_edge, open->len - 1);
            if (site && inner->offset > site->begin && inner->offset < site->end)
                return false;
            if (site && inner->offset > site->begin)
                break;
            g_array_append_vals(sites->edges, inner, 1);
            g_array_set_size(open, open->len - 1);
        }
        if (site)
            g_array_append_vals(sites->edges, &(struct c_edge){site->begin, number, false}, 1);
        if (site && site->end > site->begin)
            g_array_append_vals(open, &(struct c_edge){site->end, number, true}, 1);
    }
    return true;
}

const struct c_site *c_site_at(const struct c_sites *sites, uint64_t number)
{
    return number < sites->all->len ? &g_array_index(sites->all, struct c_site, number) : NULL;
}

void c_site_append_place(const struct c_site *site, GString *out)
{
    c_source_append_alias(out, site->file);
    g_string_append_printf(out, ":%u", site->line);
}
