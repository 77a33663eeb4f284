#include "client/lib/tally.h"

#include <unistd.h>

enum { FIELDS = 6 };

/* One write, so that the lines of several processes do not mix. A lost line only shortens the
 * summary. */
void tally_append(int fd, const struct tallied *check)
{
    g_autofree char *what = g_strdelimit(g_strdup(check->what), "\n", ' ');
    g_autofree char *line =
        g_strdup_printf("%s\t%s\t%d\t%.0f\t%.0f\t%s\n", check->verdict, check->solver,
                        check->cached, check->wall_s * 1e6, check->saved_s * 1e6, what);
    TEMP_FAILURE_RETRY(write(fd, line, strlen(line)));
}

bool tally_parse(char *line, struct tallied *check)
{
    const char *fields[FIELDS];
    for (size_t i = 0; i < FIELDS; i++)
        fields[i] = strsep(&line, i + 1 < FIELDS ? "\t" : "\n");
    if (!fields[FIELDS - 1])
        return false;
    *check = (struct tallied){fields[0],
                              fields[1],
                              *fields[2] == '1',
                              g_ascii_strtod(fields[3], NULL) / 1e6,
                              g_ascii_strtod(fields[4], NULL) / 1e6,
                              fields[5]};
    return true;
}
