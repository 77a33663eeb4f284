#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_BYTES = 256 * 1024 };

/* GString's own growth ends the process if there is no memory. */
static bool set_capacity(GString *text, size_t bytes)
{
    char *moved = g_try_realloc(text->str, bytes + 1);
    if (moved) {
        text->str = moved;
        text->allocated_len = bytes + 1;
    }
    return moved;
}

/* Doubles the room, or adds as much as there is memory for. */
static bool grow(GString *text, size_t most_bytes)
{
    for (size_t more = MAX(text->len, READ_BYTES); more >= READ_BYTES; more /= 2)
        if (set_capacity(text, text->len + MIN(more, most_bytes)))
            return true;
    return false;
}

static int read_all(int fd, size_t max_bytes, GString *into)
{
    struct stat status;
    size_t start = into->len, size = fstat(fd, &status) == 0 ? (size_t)status.st_size : 0;
    if (size > max_bytes)
        return -EFBIG;
    /* One byte more, for the read that finds the end. */
    if (start + size + 1 >= into->allocated_len && !set_capacity(into, start + size + 1))
        return -ENOMEM;
    for (;;) {
        size_t allowed = max_bytes - (into->len - start);
        if (into->len + 1 == into->allocated_len && !grow(into, MIN(allowed, G_MAXSSIZE) + 1))
            return -ENOMEM;
        ssize_t got = TEMP_FAILURE_RETRY(
            read(fd, into->str + into->len, into->allocated_len - into->len - 1));
        if (got <= 0)
            return got < 0 ? -errno : 0;
        into->len += (size_t)got;
        if ((size_t)got > allowed)
            return -EFBIG;
    }
}

int file_read_fd(int fd, size_t max_bytes, GString *into)
{
    size_t start = into->len;
    int r = read_all(fd, max_bytes, into);
    g_string_truncate(into, r < 0 ? start : into->len);
    if (r < 0 || into->allocated_len - into->len > READ_BYTES) /* the caller may need the memory */
        set_capacity(into, into->len);
    return r;
}

int file_read(const char *path, size_t max_bytes, GString *into, struct error *error)
{
    int fd = g_str_equal(path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                    : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_from_errno(error, "cannot read %s", path);
    int r = file_read_fd(fd, max_bytes, into);
    close(fd);
    if (r == -EFBIG)
        return error_set(error, r, "%s is larger than %zu bytes", path, max_bytes);
    if (r == -ENOMEM)
        return error_set(error, r, "%s does not fit in memory", path);
    if (r < 0)
        return error_set(error, r, "cannot read %s: %s", path, g_strerror(-r));
    return 0;
}

int file_list(const char *folder, GPtrArray **paths, struct error *error)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0)
        return error_from_errno(error, "cannot list %s", folder);

    *paths = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.')
            g_ptr_array_add(*paths, g_build_filename(folder, entries[i]->d_name, NULL));
        free(entries[i]);
    }
    free(entries);
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void file_remove_tree(const char *folder)
{
    enum { OPEN_FOLDERS = 8 };
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
