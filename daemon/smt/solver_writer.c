#include "smt/solver_writer.h"

#include "base/text.h"
#include "smt/rewrite.h"

enum stage { SETTINGS, ENTRIES, PINS, CHECK, QUERY, MARKER, FINISHED };

struct place {
    uint64_t written_line;
    uint32_t script_line;
};

void solver_writer_init(struct solver_writer *writer, const struct smt_state *state,
                        const struct solver *solver)
{
    *writer = (struct solver_writer){
        .state = state,
        .solver = solver,
        .exchanges = g_array_new(FALSE, FALSE, sizeof(struct smt_exchange)),
        .stage = FINISHED,
        .places = g_array_new(FALSE, FALSE, sizeof(struct place)),
    };
    smt_cursor_init(&writer->cursor, state->stack.generation);
    unsigned char secret[sizeof writer->marker / 2];
    randombytes_buf(secret, sizeof secret);
    sodium_bin2hex(writer->marker, sizeof writer->marker, secret, sizeof secret);
}

void solver_writer_done(struct solver_writer *writer)
{
    g_array_unref(writer->exchanges);
    smt_cursor_done(&writer->cursor);
    text_free(writer->rewritten);
    g_array_unref(writer->places);
}

bool solver_writer_can_follow(const struct solver_writer *writer, const char *logic)
{
    if (!writer->started || writer->cursor.generation != writer->state->stack.generation)
        return true;
    /* The meaning must follow from the options as they are now, or a replay and the cache would
     * differ. */
    return writer->state->options.meaning_serial <= writer->options_serial &&
           g_str_equal(writer->logic, logic) && writer->prepared_for == writer->state->prepared_for;
}

void solver_writer_begin(struct solver_writer *writer, const struct smt_step *step,
                         const char *logic)
{
    writer->step = *step;
    writer->wanted_logic = logic;
    writer->stage = SETTINGS;
    /* A definition after the check makes some solvers give values from no model at all. */
    if (!writer->solver->keeps_model && writer->cursor.entries < writer->state->stack.entries->len)
        writer->check_serial = 0;
    if (step->check_serial == writer->check_serial)
        writer->step.check = NULL;
    g_array_set_size(writer->exchanges, 0);
    g_array_set_size(writer->places, 0);
}

static void close_exchange(struct solver_writer *writer, GString *out)
{
    if (!writer->marker_owed)
        return;
    g_string_append_printf(out, "(echo \"%s\")\n", writer->marker);
    writer->line++;
    writer->marker_owed = false;
}

static struct smt_exchange *last_exchange(const struct solver_writer *writer)
{
    return &g_array_index(writer->exchanges, struct smt_exchange, writer->exchanges->len - 1);
}

/* Commands without replies share one marker, so that a long script costs few wake-ups. */
static void open_exchange(struct solver_writer *writer, GString *out, struct smt_exchange exchange)
{
    bool shares = exchange.kind != SMT_EXCHANGE_OPTION && exchange.kind != SMT_EXCHANGE_QUERY;
    if (!writer->marker_owed || !shares || last_exchange(writer)->kind != exchange.kind) {
        close_exchange(writer, out);
        g_array_append_val(writer->exchanges, exchange);
        writer->marker_owed = true;
    }
    if (exchange.line && solver_writer_script_line(writer, writer->line) != exchange.line) {
        struct place place = {writer->line, exchange.line};
        g_array_append_val(writer->places, place);
    }
}

static void count_lines(struct solver_writer *writer, const char *text)
{
    for (const char *at = text; (at = strchr(at, '\n')); at++)
        writer->line++;
}

__attribute__((format(printf, 4, 5))) static void write_line(struct solver_writer *writer,
                                                             GString *out,
                                                             struct smt_exchange exchange,
                                                             const char *format, ...)
{
    open_exchange(writer, out, exchange);
    size_t from = out->len;
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(out, format, arguments);
    va_end(arguments);
    if (exchange.kind == SMT_EXCHANGE_STATE)
        smt_transcript_add(writer->transcript, out->str + from, out->len - from);
    g_string_append_c(out, '\n');
    count_lines(writer, out->str + from);
}

/* Long texts go out piece by piece, so that no solver needs a copy of the script. */
static void write_text(struct solver_writer *writer, GString *out, enum smt_exchange_kind kind,
                       const struct smt_command *command)
{
    open_exchange(writer, out, (struct smt_exchange){kind, .line = command->line});
    writer->rest = command->text;
    writer->rest_length = command->length;
    if (writer->rewrites && *writer->rewrites) {
        text_free(writer->rewritten);
        writer->rewritten = g_string_new(NULL);
        smt_rewrite(writer->rewrites, command->text, command->length, writer->rewritten);
        writer->rest = writer->rewritten->str;
        writer->rest_length = writer->rewritten->len;
        count_lines(writer, writer->rest);
    } else {
        writer->line += command->last_line - command->line;
    }
    writer->line++;
    if (kind != SMT_EXCHANGE_QUERY)
        smt_transcript_add(writer->transcript, writer->rest, writer->rest_length);
}

static bool is_overridden(const struct solver_writer *writer, const struct smt_option *option)
{
    for (size_t i = 0; writer->overrides && i < writer->overrides->count; i++) {
        const char *flag = writer->overrides->items[i] + strspn(writer->overrides->items[i], "-");
        if (option->class == SMT_OPTION_TUNING && g_str_has_prefix(flag, option->name) &&
            flag[strlen(option->name)] == '=')
            return true;
    }
    return false;
}

static void write_option(struct solver_writer *writer, GString *out,
                         const struct smt_option *option)
{
    struct smt_stance *stance = &option->stances[writer->solver->index];
    struct smt_exchange exchange = {SMT_EXCHANGE_OPTIONAL, option->command->line, stance};
    if (option->class == SMT_OPTION_UNCLAIMED) {
        /* The silence of a solver that accepts anything would prove nothing. */
        stance->refused |= writer->solver->accepts_any_option;
        exchange.kind = SMT_EXCHANGE_OPTION;
    }
    if (!stance->refused && (stance->claim || option->class == SMT_OPTION_UNCLAIMED))
        write_line(writer, out, exchange, "%s", option->command->text);
}

/* A solver that stops by itself keeps its state and its statistics. Its clock also runs while it is
 * suspended, so it gets only a limit that is by the wall clock. A check that it repeats for a query
 * has the limit lifted, since the caller is owed that reply. */
static void write_limits(struct solver_writer *writer, GString *out)
{
    const struct smt_options *options = &writer->state->options;
    if (!writer->step.check || !writer->state->wall_clock || !writer->solver->stops_itself)
        return;
    for (size_t i = 0; i < options->all->len; i++) {
        const struct smt_option *option = options->all->pdata[i];
        if (option->value && option->stances[writer->solver->index].claim == SMT_OPTION_LIMIT &&
            (writer->step.query ? writer->limits_serial : option->serial > writer->limits_serial))
            write_line(writer, out, (struct smt_exchange){.kind = SMT_EXCHANGE_OPTIONAL},
                       "(set-option :%s %s)", option->name,
                       writer->step.query ? "0" : option->value);
    }
    writer->limits_serial = writer->step.query ? 0 : options->serial;
}

static void write_options(struct solver_writer *writer, GString *out)
{
    const struct smt_state *state = writer->state;
    for (unsigned kind = 0; kind < SMT_COMMAND_COUNT; kind++)
        if ((state->prepared_for & ~writer->prepared_for) >> kind & 1)
            write_line(writer, out, (struct smt_exchange){.kind = SMT_EXCHANGE_OPTIONAL},
                       "(set-option :%s true)", smt_commands[kind].needs_option);
    writer->prepared_for = state->prepared_for;

    for (size_t i = 0;
         writer->options_serial < state->options.serial && i < state->options.all->len; i++) {
        const struct smt_option *option = state->options.all->pdata[i];
        if (smt_option_matters(option) && option->serial > writer->options_serial &&
            !is_overridden(writer, option))
            write_option(writer, out, option);
    }
    writer->options_serial = state->options.serial;
}

static void write_settings(struct solver_writer *writer, GString *out)
{
    const struct smt_state *state = writer->state;
    if (smt_cursor_restart(&writer->cursor, &state->stack)) {
        write_line(writer, out, (struct smt_exchange){.kind = SMT_EXCHANGE_STATE}, "(reset)");
        smt_transcript_clear(writer->transcript);
        writer->options_serial = writer->prepared_for = 0;
        writer->started = false;
    }
    write_options(writer, out);
    write_limits(writer, out);

    /* A question about the solver needs no state, and must not stop the logic being set later. */
    const struct smt_command *query = writer->step.query;
    if (!writer->started && !writer->step.check && query &&
        (query->kind == SMT_GET_INFO || query->kind == SMT_GET_OPTION)) {
        writer->stage = QUERY;
        return;
    }
    if (!writer->started) {
        writer->started = true;
        g_strlcpy(writer->logic, writer->wanted_logic, sizeof writer->logic);
        smt_transcript_set_logic(writer->transcript, writer->logic);
        if (*writer->logic)
            write_line(writer, out,
                       (struct smt_exchange){SMT_EXCHANGE_LOGIC, .line = state->logic_line},
                       "(set-logic %s)", writer->logic);
    }
    uint64_t levels = smt_cursor_leave_dead_scopes(&writer->cursor, &state->stack);
    if (levels)
        write_line(writer, out, (struct smt_exchange){.kind = SMT_EXCHANGE_STATE}, "(pop %u)",
                   (unsigned)levels);
}

/* Returns false when the solver has the whole stack. */
static bool write_next_entry(struct solver_writer *writer, GString *out)
{
    const struct smt_stack *stack = &writer->state->stack;
    const struct smt_scope *scope = smt_cursor_next_scope(&writer->cursor, stack);
    if (scope) {
        write_line(writer, out, (struct smt_exchange){.kind = SMT_EXCHANGE_STATE}, "(push %u)",
                   scope->levels);
        return true;
    }
    const struct smt_entry *entry = smt_cursor_next_entry(&writer->cursor, stack);
    if (entry && writer->depths && writer->depths[writer->cursor.entries - 1] > writer->most_depth)
        return true;
    if (entry && (!entry->defines_negative || !(writer->solver->negative_literals ||
                                                solver_notes(writer->solver, negative_literals))))
        write_text(writer, out, SMT_EXCHANGE_STATE,
                   &(struct smt_command){stack->text->str + entry->start, entry->length,
                                         entry->line, .last_line = entry->last_line});
    return entry;
}

static void write_stage(struct solver_writer *writer, GString *out)
{
    const struct smt_step *step = &writer->step;
    if (writer->stage == ENTRIES && write_next_entry(writer, out))
        return;
    enum stage stage = (enum stage)writer->stage++;
    if (stage == SETTINGS) {
        write_settings(writer, out);
    } else if (stage == PINS && step->check && step->model_constraints &&
               step->model_constraints->len) {
        write_line(writer, out,
                   (struct smt_exchange){SMT_EXCHANGE_STATE, .line = step->check->line}, "%s",
                   step->model_constraints->str);
        writer->constrained = true;
    } else if (stage == CHECK && step->check) {
        /* A solver that has answered before has shown that it is silent unless it rejects a
         * command, so its check can share the marker of those before it and save a wake-up. */
        if (writer->marker_owed && writer->has_checked &&
            last_exchange(writer)->kind == SMT_EXCHANGE_STATE)
            last_exchange(writer)->kind = SMT_EXCHANGE_CHECK;
        write_text(writer, out, SMT_EXCHANGE_CHECK, step->check);
        writer->check_serial = step->check_serial;
        writer->has_checked = true;
        smt_transcript_note_check(writer->transcript);
    } else if (stage == QUERY && step->query) {
        write_text(writer, out, SMT_EXCHANGE_QUERY, step->query);
    } else if (stage == MARKER) {
        if (!writer->exchanges->len) /* every step hears back */
            open_exchange(writer, out, (struct smt_exchange){.kind = SMT_EXCHANGE_STATE});
        close_exchange(writer, out);
    }
}

void solver_writer_fill(struct solver_writer *writer, GString *out, size_t bytes)
{
    while (out->len < bytes && !solver_writer_is_finished(writer)) {
        if (!writer->rest_length) {
            write_stage(writer, out);
            continue;
        }
        size_t length = MIN(writer->rest_length, bytes - out->len);
        g_string_append_len(out, writer->rest, (gssize)length);
        writer->rest += length;
        writer->rest_length -= length;
        if (!writer->rest_length)
            g_string_append_c(out, '\n');
    }
}

bool solver_writer_is_finished(const struct solver_writer *writer)
{
    return writer->stage == FINISHED;
}

uint32_t solver_writer_script_line(const struct solver_writer *writer, uint64_t line)
{
    line = MIN(line, writer->line);
    for (size_t i = writer->places->len; i-- > 0;) {
        struct place place = g_array_index(writer->places, struct place, i);
        if (place.written_line <= line)
            return place.script_line + (uint32_t)(line - place.written_line);
    }
    return 0;
}
