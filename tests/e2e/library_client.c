/* library-client SOCKET SCRIPT [SOLVER]: solves through libvsel, as a user's program would. */
#include <stdio.h>
#include <string.h>
#include <vsel.h>

static void print_check(const struct vsel_check *check, void *data)
{
    fprintf(data, "%s by %s: %s", check->verdict, check->solver, check->output);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    struct vsel *vsel;
    struct vsel_options options = {.timeout_s = 60, .solver = argv[3]};
    int r = vsel_open(argv[1], &vsel);
    if (r == 0)
        r = vsel_solve(vsel, argv[2], strlen(argv[2]), &options, print_check, stdout);
    if (r < 0)
        printf("%s: %s\n", strerror(-r), vsel_error(vsel));
    vsel_close(vsel);
    return r < 0;
}
