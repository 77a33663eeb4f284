#include "client/ctl/c/saving.h"

#include <errno.h>
#include <stdbool.h>

int saving_check_path(const char *path, const char *option, const char *kind, const char *pattern,
                      struct error *error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return 0;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    size_t length = file ? g_mapped_file_get_length(file) : 0;
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    bool is_input =
        g_regex_match_simple("\\.(?:[chi]|ya?ml)$", path, G_REGEX_RAW | G_REGEX_CASELESS, 0);
    if (length ? g_regex_match_full(regex, g_mapped_file_get_contents(file), (gssize)length, 0, 0,
                                    NULL, NULL)
               : file && !is_input)
        return 0;
    return error_set(error, -EEXIST, "%s would overwrite %s, which is not %s", option, path, kind);
}

int saving_write(const char *path, const GString *text, struct error *error)
{
    g_autoptr(GError) failure = NULL;
    if (!g_file_set_contents_full(path, text->str, (gssize)text->len, G_FILE_SET_CONTENTS_NONE,
                                  0666, &failure))
        return error_set(error, -EIO, "cannot save a file: %s", failure->message);
    return 0;
}
