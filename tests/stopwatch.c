/* Stands in for a solver: runs $STOPWATCH_PROGRAM with the same arguments, and appends the seconds
 * that it took to the file $STOPWATCH_LOG. */
#include "base/clock.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    const char *path = getenv("STOPWATCH_LOG");
    double started_s = clock_now_s();
    pid_t child;
    int status;
    if (argc < 1 || !path || !(argv[0] = getenv("STOPWATCH_PROGRAM")) ||
        posix_spawn(&child, argv[0], NULL, NULL, argv, environ) != 0 ||
        waitpid(child, &status, 0) < 0)
        return EXIT_FAILURE;
    double took_s = clock_now_s() - started_s;
    FILE *log = fopen(path, "ae");
    if (!log || fprintf(log, "%f\n", took_s) < 0 || fclose(log) != 0)
        return EXIT_FAILURE;
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
}
