#include "online/problems.h"

#include "base/log.h"

#include <glib.h>

void problems_set(struct problems *problems, enum problem problem, const char *message)
{
    if (message && g_strcmp0(message, problems->messages[problem]) != 0)
        log_line("%s", message);
    g_free(problems->messages[problem]);
    problems->messages[problem] = message ? g_utf8_make_valid(message, -1) : NULL;
}

void problems_note_write(struct problems *problems, int result, const struct error *error)
{
    problems_set(problems, PROBLEM_LOG, result < 0 ? error->message : NULL);
}

void problems_done(struct problems *problems)
{
    for (size_t i = 0; i < PROBLEM_COUNT; i++)
        g_clear_pointer(&problems->messages[i], g_free);
}
