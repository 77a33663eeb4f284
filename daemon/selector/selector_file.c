#include "selector/selector_file.h"

#include "base/file.h"
#include "base/kind.h"
#include "selector/encoding.h"
#include "selector/forest.h"
#include "selector/gnn.h"
#include "selector/novelty.h"
#include "selector/predictor.h"
#include "selector/vector.h"

#include <errno.h>
#include <math.h>
#include <sodium.h>

#define MAGIC "vselmodl"
#define MAX_FILE_BYTES ((size_t)1 << 30)

enum { FORMAT_VERSION = 1, MAX_SOLVERS = 4096, MAX_LEVELS = 256 };

struct header {
    char magic[sizeof MAGIC - 1];
    uint32_t version;
    uint8_t hash[crypto_generichash_BYTES];
};

static struct header header_for(const uint8_t *body, size_t length)
{
    struct header header = {MAGIC, .version = GUINT32_TO_LE(FORMAT_VERSION)};
    crypto_generichash(header.hash, sizeof header.hash, body, length, NULL, 0);
    return header;
}

GString *selector_encode(const Stored__Selector *selector)
{
    size_t length = stored__selector__get_packed_size(selector);
    GString *file = g_string_set_size(g_string_new(NULL), sizeof(struct header) + length);
    uint8_t *body = (uint8_t *)file->str + sizeof(struct header);
    stored__selector__pack(selector, body);
    struct header header = header_for(body, length);
    memcpy(file->str, &header, sizeof header);
    return file;
}

static bool predictors_are_valid(const Stored__Selector *selector, const Stored__Part *part)
{
    const Stored__Encoding *encoding = part->encoding;
    size_t columns = part->n_solvers, count = 1, classes = rule_classes(selector->rule);
    if (selector->rule == STORED__RULE__HARDNESS) {
        count = columns;
    } else if (selector->rule == STORED__RULE__PAIRWISE) {
        count = columns * (columns - 1) / 2;
        classes = 2;
    } else if (selector->rule == STORED__RULE__NEAREST_WINNERS) {
        classes = columns;
    } else if (!classes) {
        return false;
    }
    if (part->n_predictors != count || !encoding || encoding->n_levels != encoding->n_features ||
        (encoding->n_codes && !rule_classes(selector->rule)) ||
        !indices_are_below(encoding->features, encoding->n_features, selector->n_features) ||
        !indices_are_below(encoding->levels, encoding->n_levels, MAX_LEVELS))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!predictor_is_valid(part->predictors[i], encoding_width(encoding, selector->n_solvers),
                                classes))
            return false;
    return true;
}

static bool ranking_is_valid(const Stored__Selector *selector, const Stored__Part *part)
{
    return part->n_mean_costs == part->n_solvers && part->n_wins == part->n_solvers &&
           vector_is_within(part->mean_costs, part->n_mean_costs, 0, 1) &&
           (!part->n_arms || part->n_arms == part->n_solvers) &&
           (!part->gnn || (gnn_is_valid(part->gnn) && part->gnn->outputs == part->n_solvers &&
                           (selector->rule != STORED__RULE__POOLED ||
                            gnn_layout_of(part->gnn).pooled <= selector->n_features))) &&
           (!part->n_predictors || predictors_are_valid(selector, part));
}

static bool part_is_valid(const Stored__Selector *selector, const Stored__Part *part)
{
    if (!part->instances || !part->n_solvers || part->n_solvers > selector->n_solvers ||
        part->n_times_s < part->n_solvers ||
        !indices_are_below(part->solvers, part->n_solvers, selector->n_solvers) ||
        !indices_are_below(part->pruned, part->n_pruned, selector->n_solvers) ||
        !indices_are_below(part->unsound, part->n_unsound, selector->n_solvers) ||
        !vector_is_within(part->times_s, part->n_times_s, -INFINITY, INFINITY))
        return false;
    if (part->n_even_rows != part->n_even_weights ||
        !indices_are_below(part->even_rows, part->n_even_rows, part_rows(part)) ||
        !vector_is_within(part->even_weights, part->n_even_weights, 0, 1))
        return false;
    if ((part->n_row_weights && part->n_row_weights != part_rows(part)) ||
        !vector_is_within(part->row_weights, part->n_row_weights, 1e-6F, 1))
        return false;
    if (!part->n_roots)
        return true;
    return forest_is_valid(part, selector->n_features) && part->n_lows == selector->n_features &&
           part->n_highs == selector->n_features &&
           vector_is_within(part->lows, part->n_lows, -100, 100) &&
           vector_is_within(part->highs, part->n_highs, -100, 100) &&
           part->places.len == part_rows(part) * novelty_width(part) &&
           vector_is_within(&part->usual_distance, 1, 1e-3F, 1e9F);
}

static bool is_valid(const Stored__Selector *selector)
{
    bool has_general_part = false;
    for (size_t i = 0; i < selector->n_parts; i++) {
        if (!part_is_valid(selector, selector->parts[i]) ||
            !ranking_is_valid(selector, selector->parts[i]))
            return false;
        has_general_part |= !*selector->parts[i]->logic;
    }
    return has_general_part && kind_parse(selector->kind) >= 0 &&
           selector->n_solvers <= MAX_SOLVERS;
}

int selector_decode(const GString *file, Stored__Selector **out, struct error *error)
{
    struct header header;
    if (file->len < sizeof header || !g_str_has_prefix(file->str, MAGIC))
        return error_set(error, -EINVAL, "it is not a vsel selector");
    memcpy(&header, file->str, sizeof header);
    if (GUINT32_FROM_LE(header.version) != FORMAT_VERSION)
        return error_set(error, -EINVAL, "it has format version %u, and this vsel reads %d",
                         GUINT32_FROM_LE(header.version), FORMAT_VERSION);

    const uint8_t *body = (const uint8_t *)file->str + sizeof header;
    size_t length = file->len - sizeof header;
    struct header expected = header_for(body, length);
    if (memcmp(header.hash, expected.hash, sizeof header.hash) != 0)
        return error_set(error, -EINVAL, "it is damaged: its checksum does not match");

    Stored__Selector *selector = stored__selector__unpack(NULL, length, body);
    if (!selector || !is_valid(selector)) {
        stored__selector__free_unpacked(selector, NULL);
        return error_set(error, -EINVAL, "its contents are not consistent");
    }
    *out = selector;
    return 0;
}

int selector_save(const Stored__Selector *selector, const char *folder, char **name,
                  struct error *error)
{
    g_autoptr(GString) file = selector_encode(selector);
    if (file->len > MAX_FILE_BYTES)
        return error_set(error, -EFBIG, "the selector would be larger than the limit of 1 GiB");
    char hex[17];
    sodium_bin2hex(hex, sizeof hex, (uint8_t *)file->str + offsetof(struct header, hash),
                   sizeof hex / 2);
    g_autofree char *base = g_strconcat(hex, ".model", NULL);
    g_autofree char *path = g_build_filename(folder, base, NULL);

    if (g_mkdir_with_parents(folder, 0700) < 0)
        return error_from_errno(error, "cannot make %s", folder);
    g_autoptr(GError) failure = NULL;
    if (!g_file_set_contents_full(path, file->str, (gssize)file->len,
                                  G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                  0600, &failure))
        return error_set(error, -EIO, "cannot save the selector: %s", failure->message);
    *name = g_steal_pointer(&base);
    return 0;
}

int selector_load(const char *folder, const char *name, Stored__Selector **out, struct error *error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GString) file = g_string_new(NULL);
    int r = file_read(path, MAX_FILE_BYTES, file, error);
    if (r < 0)
        return r;
    r = selector_decode(file, out, error);
    return r < 0 ? error_set(error, r, "cannot use the selector %s: %s", path, error->message) : 0;
}

int selector_open(const char *folder, const char *name, feature_names_of names_of,
                  struct selector **out, struct error *error)
{
    Stored__Selector *stored;
    int r = selector_load(folder, name, &stored, error);
    if (r == 0)
        *out = selector_new(stored, names_of((enum kind)kind_parse(stored->kind)));
    return r;
}
