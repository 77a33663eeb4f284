#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_BYTES = 256 * 1024 };

static int read_all(int fd, size_t max_bytes, GString *into)
{
    struct stat status;
    if (fstat(fd, &status) == 0 && (size_t)status.st_size > max_bytes)
        return -EFBIG;

    for (size_t start = into->len;;) {
        size_t filled = into->len;
        g_string_set_size(into, filled + READ_BYTES);
        ssize_t got = TEMP_FAILURE_RETRY(read(fd, into->str + filled, READ_BYTES));
        int r = got < 0 ? -errno : 0;
        g_string_truncate(into, filled + (size_t)MAX(got, 0));
        if (got <= 0)
            return r;
        if (into->len - start > max_bytes)
            return -EFBIG;
    }
}

int file_read(const char *path, size_t max_bytes, GString *into, struct error *error)
{
    int fd = g_str_equal(path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                    : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_from_errno(error, "cannot read %s", path);
    int r = read_all(fd, max_bytes, into);
    close(fd);
    if (r == -EFBIG)
        return error_set(error, r, "%s is larger than %zu bytes", path, max_bytes);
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
