/* Solves one script and holds one session through libvsel.
 *
 *     cc client.c $(pkg-config --cflags --libs vsel) && ./a.out
 */
#include <stdio.h>
#include <string.h>
#include <vsel.h>

static void print_check(const struct vsel_check *check, void *data)
{
    (void)data;
    printf("%s says:\n%s", check->solver, check->output);
}

static int solve_script(struct vsel *vsel)
{
    static const char script[] =
        "(declare-const x Int) (assert (= (* 3 x) 21)) (check-sat) (get-value (x))";
    struct vsel_options options = {.timeout_s = 10, .label = "example"};
    return vsel_solve(vsel, script, strlen(script), &options, print_check, NULL);
}

/* Finds the least n whose square is above 50, a question at a time. */
static int hold_session(struct vsel *vsel)
{
    const char *replies;
    int r = vsel_session_begin(vsel, &(struct vsel_options){.check_timeout_s = 10}, NULL, NULL);
    if (r == 0)
        r = vsel_session_say(vsel, "(declare-const n Int) (assert (> (* n n) 50))", &replies);
    for (int n = 0; r == 0 && n < 10; n++) {
        char question[100];
        snprintf(question, sizeof question, "(push 1) (assert (= n %d)) (check-sat) (pop 1)", n);
        r = vsel_session_say(vsel, question, &replies);
        if (strcmp(replies, "sat\n") == 0) {
            printf("the least is %d\n", n);
            break;
        }
    }
    return r < 0 ? r : vsel_session_end(vsel);
}

int main(void)
{
    struct vsel *vsel;
    int r = vsel_open(NULL, &vsel);
    if (r == 0)
        r = solve_script(vsel);
    if (r == 0)
        r = hold_session(vsel);
    if (r < 0)
        fprintf(stderr, "%s\n", vsel_error(vsel));
    vsel_close(vsel);
    return r < 0;
}
