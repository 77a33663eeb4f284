/* The file holds a hash of the rest under the key, and then the pieces. */
#include "train/learners/checkpoint.h"

#include "base/file.h"

#include <sodium.h>

static void hash_body(const GString *file, const uint8_t *key, uint8_t *hash)
{
    crypto_generichash(hash, crypto_generichash_BYTES,
                       (const uint8_t *)file->str + crypto_generichash_BYTES,
                       file->len - crypto_generichash_BYTES, key, CHECKPOINT_KEY_BYTES);
}

void checkpoint_save(const char *path, const uint8_t *key, const struct piece *pieces, size_t count)
{
    g_autoptr(GString) file = g_string_set_size(g_string_new(NULL), crypto_generichash_BYTES);
    for (size_t i = 0; i < count; i++)
        g_string_append_len(file, pieces[i].data, (gssize)pieces[i].bytes);
    hash_body(file, key, (uint8_t *)file->str);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    g_file_set_contents_full(path, file->str, (gssize)file->len, G_FILE_SET_CONTENTS_CONSISTENT,
                             0600, NULL);
}

bool checkpoint_load(const char *path, const uint8_t *key, const struct piece *pieces, size_t count)
{
    uint8_t hash[crypto_generichash_BYTES];
    size_t size = sizeof hash;
    for (size_t i = 0; i < count; i++)
        size += pieces[i].bytes;
    g_autoptr(GString) file = g_string_new(NULL);
    if (file_read(path, size, file, &(struct error){""}) < 0 || file->len != size)
        return false;
    hash_body(file, key, hash);
    if (memcmp(hash, file->str, sizeof hash) != 0)
        return false;
    const char *at = file->str + sizeof hash;
    for (size_t i = 0; i < count; at += pieces[i++].bytes)
        memcpy(pieces[i].data, at, pieces[i].bytes);
    return true;
}
