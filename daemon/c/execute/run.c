#include "c/execute/runtime.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LOG_BYTES = 256 * 1024 };

char *program_arguments[] CALLED_AS(arguments) = {(char[]){"program"}, NULL};

static struct {
    const struct run_order *order; /* NULL between runs */
    pid_t process;
    const char *stack_end;
    uint64_t steps, inputs;
    enum c_ending ending;
    const char *fault, *file;
    unsigned line;

    /* Brent's search for a cycle: a state is remembered whenever the steps have doubled. */
    uint64_t remember_at;
    const char *shallowest; /* the stack since then */
    size_t repeat_at;       /* in the log */

    size_t logged;
    bool has_more;
    uint64_t path_length;
} run;

static jmp_buf way_out;
static char input_log[LOG_BYTES];
static unsigned path[C_MAX_LISTED_STEPS];

enum c_ending run_program(const struct run_order *order)
{
    memory_reset();
    run = (typeof(run)){order, getpid(), __builtin_frame_address(0), .ending = C_ENDING_NORMAL};
    if (!_setjmp(way_out))
        program_run();
    if (getpid() != run.process) /* the program has forked */
        _exit(0);
    run.order = NULL;
    return run.ending;
}

uint64_t run_steps(void)
{
    return run.steps;
}

bool run_has_taken_input(void)
{
    return run.inputs;
}

void run_end(enum c_ending ending, const char *fault, const char *file, unsigned line)
{
    run.ending = ending;
    run.fault = fault;
    run.file = file;
    run.line = line;
    _longjmp(way_out, 1);
}

void run_crash(enum c_ending ending, const char *fault)
{
    if (!run.order || getpid() != run.process)
        _exit(0);
    run.fault = fault;
    run.order->on_crash(ending);
}

void program_stop(void)
{
    run_end(C_ENDING_NORMAL, NULL, NULL, 0);
}

#define STOPS(name)                                                                                \
    _Noreturn void stop_##name(void) CALLED_AS(name) __attribute__((alias("__vsel_stop")))
STOPS(exit);
STOPS(_exit);
STOPS(_Exit);
STOPS(abort);
STOPS(__assert_fail);

/* After the secret mark, there may be the name of some undefined behaviour. */
void program_violation(const char *mark, const char *file, unsigned line)
{
    const char *space = strchr(mark, ' ');
    run_end(space ? C_ENDING_UNDEFINED : C_ENDING_VIOLATION, space ? space + 1 : NULL, file, line);
}

static void log_input(unsigned site, const uint8_t *value, size_t bytes)
{
    run.has_more |= run.inputs > C_MAX_LISTED_INPUTS || 2 * bytes + 32 > LOG_BYTES - run.logged;
    if (run.has_more)
        return;
    run.logged += (size_t)sprintf(input_log + run.logged, "input %u ", site);
    for (size_t i = 0; i < bytes; i++)
        run.logged += (size_t)sprintf(input_log + run.logged, "%02x", value[i]);
    input_log[run.logged++] = '\n';
}

void program_input(unsigned site, void *value, size_t bytes, int shape)
{
    run.inputs++;
    inputs_take(site, value, bytes, shape);
    if (run.order->keeps_log)
        log_input(site, value, bytes);
}

/* The entry function may call itself. */
void program_argument(unsigned site, void *value, size_t bytes, int shape)
{
    if (!run.steps)
        program_input(site, value, bytes, shape);
}

/* A state is remembered only in the outermost loop that has been busy, because the frame of a
 * function that is called afresh holds leftovers that differ each time. */
static void look_for_cycle(const char *stack)
{
    if (memory_is_unchanged(stack))
        run_end(C_ENDING_NONE,
                "the program comes back to an earlier state, so it can go on forever", NULL, 0);
    bool is_due = run.steps >= run.remember_at;
    if (is_due && (stack >= run.shallowest || run.steps >= 2 * run.remember_at)) {
        memory_remember(stack, run.stack_end);
        run.remember_at = 2 * run.steps;
        run.repeat_at = run.logged;
        run.shallowest = NULL;
    } else if (stack > run.shallowest) {
        run.shallowest = stack;
    }
}

/* `stack` has the caller's address and its registers, so it tells the whole state. */
__attribute__((used)) static void take_step(unsigned site, const char *stack)
{
    if (++run.steps > run.order->most_steps && (run.inputs || run.order->keeps_log))
        run_abandon();
    if (run.order->keeps_log)
        path[run.path_length++ % C_MAX_LISTED_STEPS] = site;
    if (run.order->wanted >> C_ENDING_NONE & 1)
        look_for_cycle(stack);
}

/* __vsel_step(site) pushes the registers that a call preserves, and calls take_step. */
__asm__(".pushsection .text\n.globl __vsel_step\n__vsel_step:\n"
#ifdef __x86_64__
        "push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15; push $0\n"
        "mov %rsp, %rsi; call take_step; add $56, %rsp; ret\n"
#else
        "push %ebx; push %ebp; push %esi; push %edi; push $0\n"
        "push %esp; pushl 28(%esp); call take_step; add $28, %esp; ret\n"
#endif
        ".popsection");

void run_report(int fd, enum c_ending ending)
{
    size_t before = ending == C_ENDING_NONE ? run.repeat_at : run.logged;
    input_log[run.logged] = '\0';
    dprintf(fd, "%.*s%s%.*s%s", (int)before, input_log,
            ending == C_ENDING_NONE && !run.has_more ? "repeat\n" : "", (int)(run.logged - before),
            input_log + before, run.has_more ? "more\n" : "");
    uint64_t first =
        run.path_length > C_MAX_LISTED_STEPS ? run.path_length - C_MAX_LISTED_STEPS : 0;
    for (uint64_t i = first; i < run.path_length; i++)
        dprintf(fd, "step %u\n", path[i % C_MAX_LISTED_STEPS]);
    if (run.file)
        dprintf(fd, "place %s:%u\n", run.file, run.line);
    if (run.fault)
        dprintf(fd, "fault %s\n", run.fault);
    dprintf(fd, "%send %d\n", inputs_are_exact() ? "" : "inexact\n", ending);
}
