#include "fake_machine.h"

#include "suites.h"

struct fake_process {
    uv_timer_t timer; /* first, so that it leads back here */
    struct fake_machine *machine;
    struct fake_solver *solver;
    const struct process_events *events;
    void *owner;
    struct tenant *tenant;
    GString *unsent;
    bool hangs;
};

static struct fake_process *fake(struct process *process)
{
    return (struct fake_process *)process;
}

static void send_output(uv_timer_t *timer)
{
    struct fake_process *process = (struct fake_process *)timer;
    g_autofree char *text = g_strdup(process->unsent->str);
    g_string_truncate(process->unsent, 0);
    process->events->output(process->owner, text, strlen(text));
}

static void set_suspended(struct process *handle, bool suspended)
{
    struct fake_process *process = fake(handle);
    uv_timer_stop(&process->timer);
    if (!suspended && process->unsent->len)
        uv_timer_start(&process->timer, send_output, process->solver->delay_ms, 0);
}

static void hear(struct fake_process *process, const char *command)
{
    struct fake_solver *solver = process->solver;
    if (g_str_has_prefix(command, "(check-sat")) {
        solver->checks++;
        process->hangs = !solver->verdict;
        if (solver->verdict)
            g_string_append_printf(process->unsent, "%s\n", solver->verdict);
    } else if (g_str_has_prefix(command, "(get-value")) {
        g_string_append_printf(process->unsent, "%s\n", solver->values);
    } else {
        const char *marker = command + strlen("(echo \"");
        g_string_append_printf(process->unsent, "%.*s\n", (int)strcspn(marker, "\""), marker);
    }
}

static void write_input(struct process *handle)
{
    struct fake_process *process = fake(handle);
    g_autoptr(GString) input = g_string_new(NULL);
    process->events->fill(process->owner, input, SIZE_MAX);
    g_string_append(process->solver->heard, input->str);
    g_autoptr(GRegex) answered = g_regex_new("\\((check-sat|get-value|echo).*?\\)", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (bool more = g_regex_match(answered, input->str, 0, &match); more && !process->hangs;
         more = g_match_info_next(match, NULL)) {
        g_autofree char *command = g_match_info_fetch(match, 0);
        hear(process, command);
    }
    set_suspended(handle, false);
}

static int start(struct executor *executor, char *const *command, struct process_limits limits,
                 const struct process_events *events, void *owner, struct process **out,
                 struct error *error)
{
    (void)limits;
    struct fake_machine *machine = (struct fake_machine *)executor;
    if (machine->is_full) {
        error_describe(&executor->refusal, "busy: the machine is full");
        *error = executor->refusal;
        return -EBUSY;
    }
    struct fake_process *process = g_new(struct fake_process, 1);
    *process = (struct fake_process){
        .machine = machine,
        .solver = &machine->solvers[g_str_equal(command[0], machine->solvers[CVC5].program)],
        .events = events,
        .owner = owner,
        .unsent = g_string_new(NULL)};
    process->solver->starts++;
    uv_timer_init(&machine->loop, &process->timer);
    g_queue_push_tail(&machine->processes, process);
    *out = (struct process *)process;
    return 0;
}

static void make_room(struct executor *executor, const struct tenant *tenant)
{
    (void)executor, (void)tenant;
}

static bool is_worth_waiting(const struct executor *executor, double since_s)
{
    (void)executor, (void)since_s;
    return false;
}

static void set_tenant(struct process *process, struct tenant *tenant, unsigned losses)
{
    (void)losses;
    fake(process)->tenant = tenant;
}

static void rest(struct process *process)
{
    (void)process;
}

static struct process_usage usage(struct process *process)
{
    return (struct process_usage){.cpu_s = fake(process)->machine->cpu_s};
}

static void close_process(struct process *handle)
{
    struct fake_process *process = fake(handle);
    g_queue_remove(&process->machine->processes, process);
    g_string_free(process->unsent, TRUE);
    uv_close((uv_handle_t *)&process->timer, (uv_close_cb)g_free);
}

void fake_machine_init(struct fake_machine *machine)
{
    static const struct executor_ops ops = {start,         make_room, is_worth_waiting, set_tenant,
                                            write_input,   rest,      set_suspended,    usage,
                                            close_process, NULL};
    *machine = (struct fake_machine){
        .executor = {&ops, .memory_bytes = 1024 * MIB},
        .workers.loop = &machine->loop,
        .solvers = {[Z3] = {"z3", .heard = g_string_new(NULL)},
                    [CVC5] = {"cvc5", .heard = g_string_new(NULL)}},
    };
    uv_loop_init(&machine->loop);
    core_scheduler_init(&machine->scheduler, &machine->loop, 2);
}

void fake_machine_done(struct fake_machine *machine)
{
    ck_assert_uint_eq(machine->processes.length, 0);
    core_scheduler_close(&machine->scheduler);
    uv_run(&machine->loop, UV_RUN_DEFAULT);
    ck_assert_int_eq(uv_loop_close(&machine->loop), 0);
    for (size_t i = 0; i < FAKE_SOLVERS; i++)
        g_string_free(machine->solvers[i].heard, TRUE);
}

struct solve_setup fake_machine_setup(struct fake_machine *machine)
{
    struct config *config = config_ref((struct config *)shipped_config());
    GPtrArray *configurations = g_ptr_array_new();
    for (size_t i = 0; i < FAKE_SOLVERS; i++)
        g_ptr_array_add(configurations,
                        (void *)configuration_find(config, machine->solvers[i].program));
    return (struct solve_setup){
        .race = {&machine->scheduler, &machine->executor, .group = &machine->group, .cores = 2},
        .workers = &machine->workers,
        .config = config,
        .portfolio.configurations = configurations};
}

void fake_machine_take_process(struct fake_machine *machine, enum loss loss)
{
    struct fake_process *process = machine->processes.head->data;
    process->tenant->events->lost(process->tenant, process->owner, loss);
}
