/* The first process never runs the program. It forks one process for the fuzzer, and a fresh one
 * for each run that is reported. They could not be started anew, since the sandbox shows /proc/self
 * only to the first process, and the sanitizer needs that at its start. */
#include "c/execute/runtime.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_FUZZED_BYTES = 4096, /* vsel-execute passes this to libFuzzer */
    SHORT_RUN_STEPS = 20000,
    REPLAY_STEPS = 50000000,
    REPLAY_S = 5, /* for a program that waits for something */
};

static struct {
    uint8_t bytes[MAX_FUZZED_BYTES]; /* of the fuzzer's latest run */
    size_t length;
    enum c_ending ending;
    bool has_run, is_exhausted, is_reported;
} * shared;

static struct run_order order;
static unsigned reported_endings;
static int report_fd;

void sanitizer_report_to(void *fd) __asm__("__sanitizer_set_report_fd");
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

/* What the program prints is thrown away. */
static void prepare(void)
{
    const char *wanted = getenv(C_WANTED_VARIABLE);
    order.wanted = wanted ? (unsigned)strtoul(wanted, NULL, 10) : 0;
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    report_fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 100);
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (shared == MAP_FAILED || report_fd < 0 || dup2(nowhere, STDOUT_FILENO) < 0 ||
        dup2(nowhere, STDERR_FILENO) < 0)
        _exit(EXIT_FAILURE);
}

/* Returns true in the child, and false in the parent once the child has ended. */
static bool enter_child(void)
{
    pid_t child = fork();
    if (child < 0)
        _exit(EXIT_FAILURE);
    if (child)
        waitpid(child, NULL, 0);
    return !child;
}

static void report(enum c_ending ending)
{
    if (!(reported_endings >> ending & 1))
        _exit(0);
    run_report(report_fd, ending);
    shared->is_reported = true;
    sanitizer_report_to((void *)(intptr_t)report_fd); /* NOLINT(performance-no-int-to-ptr) */
}

static void run_and_report(unsigned endings, uint64_t most_steps)
{
    if (!enter_child())
        return;
    reported_endings = endings;
    order = (struct run_order){order.wanted, most_steps, true, report};
    report(run_program(&order));
    _exit(0);
}

/* libFuzzer has a main of its own. */
__attribute__((weak)) int main(void)
{
    prepare();
    if (!inputs_load_recorded())
        return EXIT_FAILURE;
    alarm(REPLAY_S);
    run_and_report(UINT32_MAX, REPLAY_STEPS);
    _exit(0);
}

static void hand_back(enum c_ending ending)
{
    shared->ending = ending;
    shared->is_exhausted = !run_has_taken_input();
    _exit(0);
}

/* Only the fuzzer's process returns from here. Whatever ends that, the next goes on with its
 * corpus. */
int LLVMFuzzerInitialize(int *argc, char ***argv) /* NOLINT(readability-non-const-parameter) */
{
    (void)argc, (void)argv;
    prepare();
    order.on_crash = hand_back;
    do {
        shared->has_run = false;
        shared->ending = C_ENDING_UNCLEAR;
        if (enter_child())
            return 0;
        inputs_use_bytes(shared->bytes, shared->length);
        if (order.wanted >> shared->ending & 1)
            run_and_report(order.wanted, UINT64_MAX);
    } while (shared->has_run && !shared->is_exhausted && !shared->is_reported);
    if (!shared->is_reported)
        dprintf(report_fd, "end %d\n", shared->has_run ? C_ENDING_NORMAL : C_ENDING_UNCLEAR);
    _exit(0);
}

/* Most runs are cut short, so that long loops do not hold the search up. Half of the steps go to
 * runs with a limit that keeps doubling. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    static uint64_t short_steps, long_limit = (uint64_t)2 * SHORT_RUN_STEPS;
    shared->length = length < MAX_FUZZED_BYTES ? length : MAX_FUZZED_BYTES;
    memcpy(shared->bytes, bytes, shared->length);
    shared->has_run = true;
    inputs_use_bytes(shared->bytes, shared->length);
    order.most_steps = short_steps >= long_limit ? long_limit : SHORT_RUN_STEPS;
    enum c_ending ending = run_program(&order);
    uint64_t steps = run_steps();
    if (order.most_steps == SHORT_RUN_STEPS) {
        short_steps += steps;
    } else if (steps > SHORT_RUN_STEPS) {
        short_steps -= steps < short_steps ? steps : short_steps;
        long_limit *= steps > long_limit ? 2 : 1;
    }
    if (!run_has_taken_input() || order.wanted >> ending & 1)
        hand_back(ending);
    return 0;
}
