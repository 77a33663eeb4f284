#include "client/lib/input.h"

#include "base/file.h"
#include "base/paths.h"
#include "client/lib/capture.h"

#include <errno.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <unistd.h>

static const struct compressor {
    const char *name, *ending, *magic;
} compressors[] =
    {
        {"gzip", ".gz", "\x1f\x8b"},  {"bzip2", ".bz2", "BZh"},
        {"xz", ".xz", "\xfd\x37zXZ"}, {"zstd", ".zst", "\x28\xb5\x2f\xfd"},
        {"zstd", ".zst", "P*M\x18"}, /* pzstd starts with a skippable frame */
};

size_t input_plain_length(const char *path)
{
    size_t length = strlen(path);
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < G_N_ELEMENTS(compressors); i++)
        if (g_ascii_strcasecmp(ending, compressors[i].ending) == 0)
            return (size_t)(ending - path);
    return length;
}

char *input_locate(const char *path)
{
    for (size_t i = 0; i <= G_N_ELEMENTS(compressors); i++) {
        g_autofree char *found = g_strconcat(path, i ? compressors[i - 1].ending : "", NULL);
        if (access(found, F_OK) == 0)
            return g_steal_pointer(&found);
    }
    return NULL;
}

static const struct compressor *compressor_of(const char *bytes, size_t length)
{
    for (size_t i = 0; i < G_N_ELEMENTS(compressors); i++) {
        const char *magic = compressors[i].magic;
        if (length >= strlen(magic) && memcmp(bytes, magic, strlen(magic)) == 0)
            return &compressors[i];
    }
    return NULL;
}

/* A tar header has the field "ustar" at a fixed offset, followed by a zero byte. */
static bool is_tar(const char *bytes, size_t length)
{
    enum { MAGIC_AT = 257, HEADER_BYTES = 512 };
    return length >= HEADER_BYTES &&
           (g_str_equal(bytes + MAGIC_AT, "ustar") || g_str_equal(bytes + MAGIC_AT, "ustar  "));
}

static int write_all(int fd, const char *bytes, size_t length)
{
    for (ssize_t written; length; bytes += written, length -= (size_t)written)
        if ((written = write(fd, bytes, length)) < 0)
            return -1;
    return 0;
}

/* Unpacks in place what `into` holds from `start` on. A separate program does the work, since
 * loading libarchive takes longer than everything else that a client does for a trivial query. */
static int unpack(const struct compressor *compressor, size_t max_bytes, GString *into,
                  size_t start, struct error *error)
{
    g_autofree char *program = path_helper("vsel-unpack");
    g_autoptr(GString) said = g_string_new(NULL);
    struct capture capture = {(const char *const[]){program, compressor->name, NULL}, NULL,
                              memfd_create("packed", MFD_CLOEXEC), max_bytes};
    if (capture.input_fd < 0)
        return error_from_errno(error, "cannot make a temporary file");
    int r = write_all(capture.input_fd, into->str + start, into->len - start) < 0
                ? error_from_errno(error, "cannot write a temporary file")
                : 0;
    g_string_truncate(into, start);
    if (r == 0)
        r = capture_output(&capture, into, said, error);
    close(capture.input_fd);
    return r == -EINVAL && said->len ? error_set(error, r, "%s", g_strchomp(said->str)) : r;
}

int input_read(const char *path, size_t max_bytes, GString *into, struct error *error)
{
    size_t start = into->len;
    int r = file_read(path, max_bytes, into, error);
    if (r < 0)
        return r;
    if (into->len == start && path[input_plain_length(path)])
        return error_set(error, -EINVAL, "cannot unpack %s: the file is empty", path);
    const struct compressor *compressor = compressor_of(into->str + start, into->len - start);
    if (compressor && (r = unpack(compressor, max_bytes, into, start, error)) < 0)
        return error_set(error, r, "cannot unpack %s: %s", path, error->message);
    if (is_tar(into->str + start, into->len - start))
        return error_set(error, -EINVAL, "%s is a tar archive; unpack it, and name its files",
                         path);
    return 0;
}
