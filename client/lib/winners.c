#include "client/lib/winners.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define HEADER "# Which solver answered each query, for vsel's --replay: query, verdict, solvers.\n"

int winners_parse(const char *path, const GString *text, GHashTable *winners, struct error *error)
{
    if (strlen(text->str) != text->len)
        return error_set(error, -EINVAL, "%s has zero bytes; it must be text in UTF-8", path);
    g_autoptr(GRegex) form =
        g_regex_new("^([0-9a-f]{32})[ \t]+(sat|unsat)[ \t]+([\\w.+-]{1,64}(,[\\w.+-]{1,64})?)$",
                    G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    const char *at = text_after_mark(text->str);
    for (size_t number = 1; *at; number++) {
        size_t length = strcspn(at, "\r\n");
        g_autofree char *line = g_strstrip(g_strndup(at, strcspn(at, "#\r\n")));
        at += length + (strncmp(at + length, "\r\n", 2) == 0 ? 2 : at[length] != '\0');
        g_autoptr(GMatchInfo) match = NULL;
        if (!*line)
            continue;
        if (!g_regex_match(form, line, 0, &match))
            return error_set(
                error, -EINVAL,
                "%s:%zu: expected a query's key, sat or unsat, and a solver, not \"%.60s\"", path,
                number, line);
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        g_autofree char *verdict = g_ascii_strdown(parts[2], -1);
        g_hash_table_insert(winners, g_ascii_strdown(parts[1], -1),
                            g_strconcat(verdict, " ", parts[3], NULL));
    }
    return 0;
}

int winners_append(const char *path, const char *key, const char *winner, struct error *error)
{
    int fd = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (fd < 0)
        return error_from_errno(error, "cannot record in %s", path);
    TEMP_FAILURE_RETRY(flock(fd, LOCK_EX));
    off_t size = lseek(fd, 0, SEEK_END);
    char last = '\n';
    const char *lead = size <= 0                                            ? HEADER
                       : pread(fd, &last, 1, size - 1) == 1 && last != '\n' ? "\n"
                                                                            : "";
    g_autofree char *line = g_strconcat(lead, key, " ", winner, "\n", NULL);
    int r = write(fd, line, strlen(line)) == (ssize_t)strlen(line)
                ? 0
                : error_from_errno(error, "cannot record in %s", path);
    close(fd);
    return r;
}
