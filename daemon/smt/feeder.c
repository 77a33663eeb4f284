#include "smt/feeder.h"

enum stage { SETTINGS, ENTRIES, PINS, CHECK, QUERY, MARKER, FINISHED };

struct place {
    uint64_t written_line;
    uint32_t script_line;
};

struct pushed {
    uint64_t serial;
    uint32_t levels, first_entry;
};

void smt_feeder_init(struct smt_feeder *feeder, const struct smt_state *state,
                     const struct profile *profile)
{
    *feeder = (struct smt_feeder){
        .state = state,
        .profile = profile,
        .exchanges = g_array_new(FALSE, FALSE, sizeof(struct smt_exchange)),
        .generation = state->stack.generation,
        .scopes = g_array_new(FALSE, FALSE, sizeof(struct pushed)),
        .stage = FINISHED,
        .places = g_array_new(FALSE, FALSE, sizeof(struct place)),
    };
    unsigned char secret[sizeof feeder->marker / 2];
    randombytes_buf(secret, sizeof secret);
    sodium_bin2hex(feeder->marker, sizeof feeder->marker, secret, sizeof secret);
}

void smt_feeder_done(struct smt_feeder *feeder)
{
    g_array_unref(feeder->exchanges);
    g_array_unref(feeder->scopes);
    g_array_unref(feeder->places);
}

bool smt_feeder_can_follow(const struct smt_feeder *feeder, const char *logic)
{
    if (!feeder->started || feeder->generation != feeder->state->stack.generation)
        return true;
    /* The meaning must follow from the options as they are now, or a replay and the cache would
     * differ. */
    return feeder->state->options.meaning_serial <= feeder->options_serial &&
           g_str_equal(feeder->logic, logic) && feeder->prepared_for == feeder->state->prepared_for;
}

void smt_feeder_begin(struct smt_feeder *feeder, const struct smt_step *step, const char *logic)
{
    feeder->step = *step;
    feeder->wanted_logic = logic;
    feeder->stage = SETTINGS;
    /* A definition after the check makes some solvers give values from no model at all. */
    if (!feeder->profile->keeps_model && feeder->entries < feeder->state->stack.entries->len)
        feeder->check_serial = 0;
    if (step->check_serial == feeder->check_serial)
        feeder->step.check = NULL;
    g_array_set_size(feeder->exchanges, 0);
    g_array_set_size(feeder->places, 0);
}

static void close_exchange(struct smt_feeder *feeder, GString *out)
{
    if (!feeder->marker_owed)
        return;
    g_string_append_printf(out, "(echo \"%s\")\n", feeder->marker);
    feeder->line++;
    feeder->marker_owed = false;
}

static struct smt_exchange *last_exchange(const struct smt_feeder *feeder)
{
    return &g_array_index(feeder->exchanges, struct smt_exchange, feeder->exchanges->len - 1);
}

/* Commands without replies share one marker, so that a long script costs few wake-ups. */
static void open_exchange(struct smt_feeder *feeder, GString *out, struct smt_exchange exchange)
{
    bool shares = exchange.kind != SMT_EXCHANGE_OPTION && exchange.kind != SMT_EXCHANGE_QUERY;
    if (!feeder->marker_owed || !shares || last_exchange(feeder)->kind != exchange.kind) {
        close_exchange(feeder, out);
        g_array_append_val(feeder->exchanges, exchange);
        feeder->marker_owed = true;
    }
    if (exchange.line && smt_feeder_script_line(feeder, feeder->line) != exchange.line) {
        struct place place = {feeder->line, exchange.line};
        g_array_append_val(feeder->places, place);
    }
}

__attribute__((format(printf, 4, 5))) static void write_line(struct smt_feeder *feeder,
                                                             GString *out,
                                                             struct smt_exchange exchange,
                                                             const char *format, ...)
{
    open_exchange(feeder, out, exchange);
    size_t from = out->len;
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(out, format, arguments);
    va_end(arguments);
    if (exchange.kind == SMT_EXCHANGE_STATE)
        smt_transcript_add(feeder->transcript, out->str + from, out->len - from);
    g_string_append_c(out, '\n');
    for (const char *at = out->str + from; (at = strchr(at, '\n')); at++)
        feeder->line++;
}

/* Long texts go out piece by piece, so that no solver needs a copy of the script. */
static void write_text(struct smt_feeder *feeder, GString *out, enum smt_exchange_kind kind,
                       const struct smt_command *command)
{
    open_exchange(feeder, out, (struct smt_exchange){kind, .line = command->line});
    if (kind != SMT_EXCHANGE_QUERY)
        smt_transcript_add(feeder->transcript, command->text, command->length);
    feeder->rest = command->text;
    feeder->rest_length = command->length;
    feeder->line += command->last_line - command->line + 1;
}

static void write_option(struct smt_feeder *feeder, GString *out, const struct smt_option *option)
{
    struct smt_stance *stance = &option->stances[feeder->profile->index];
    struct smt_exchange exchange = {SMT_EXCHANGE_OPTIONAL, option->command->line, stance};
    if (option->class == SMT_OPTION_UNCLAIMED) {
        /* The silence of a solver that accepts anything would prove nothing. */
        stance->refused |= feeder->profile->accepts_any_option;
        exchange.kind = SMT_EXCHANGE_OPTION;
    }
    if (!stance->refused && (stance->claim || option->class == SMT_OPTION_UNCLAIMED))
        write_line(feeder, out, exchange, "%s", option->command->text);
}

/* A solver that stops by itself keeps its state and its statistics. Its clock also runs while it is
 * suspended, so it gets only a limit that is by the wall clock. A check that it repeats for a query
 * has the limit lifted, since the caller is owed that reply. */
static void write_limits(struct smt_feeder *feeder, GString *out)
{
    const struct smt_options *options = &feeder->state->options;
    if (!feeder->step.check || !feeder->state->wall_clock || !feeder->profile->stops_itself)
        return;
    for (size_t i = 0; i < options->all->len; i++) {
        const struct smt_option *option = options->all->pdata[i];
        if (option->value && option->stances[feeder->profile->index].claim == SMT_OPTION_LIMIT &&
            (feeder->step.query ? feeder->limits_serial : option->serial > feeder->limits_serial))
            write_line(feeder, out, (struct smt_exchange){.kind = SMT_EXCHANGE_OPTIONAL},
                       "(set-option :%s %s)", option->name,
                       feeder->step.query ? "0" : option->value);
    }
    feeder->limits_serial = feeder->step.query ? 0 : options->serial;
}

static void write_options(struct smt_feeder *feeder, GString *out)
{
    const struct smt_state *state = feeder->state;
    for (unsigned kind = 0; kind < SMT_COMMAND_COUNT; kind++)
        if ((state->prepared_for & ~feeder->prepared_for) >> kind & 1)
            write_line(feeder, out, (struct smt_exchange){.kind = SMT_EXCHANGE_OPTIONAL},
                       "(set-option :%s true)", smt_commands[kind].needs_option);
    feeder->prepared_for = state->prepared_for;

    for (size_t i = 0;
         feeder->options_serial < state->options.serial && i < state->options.all->len; i++) {
        const struct smt_option *option = state->options.all->pdata[i];
        if (smt_option_matters(option) && option->serial > feeder->options_serial)
            write_option(feeder, out, option);
    }
    feeder->options_serial = state->options.serial;
}

static void pop_dead_scopes(struct smt_feeder *feeder, GString *out)
{
    const struct smt_stack *stack = &feeder->state->stack;
    uint64_t levels = 0;
    for (unsigned top = feeder->scopes->len; top-- > 0;) {
        struct pushed pushed = g_array_index(feeder->scopes, struct pushed, top);
        if (top < stack->scopes->len && smt_stack_scope(stack, top)->serial == pushed.serial)
            break;
        levels += pushed.levels;
        feeder->entries = pushed.first_entry;
        g_array_set_size(feeder->scopes, top);
    }
    if (levels)
        write_line(feeder, out, (struct smt_exchange){.kind = SMT_EXCHANGE_STATE}, "(pop %u)",
                   (unsigned)levels);
}

static void write_settings(struct smt_feeder *feeder, GString *out)
{
    const struct smt_state *state = feeder->state;
    if (feeder->generation != state->stack.generation) {
        write_line(feeder, out, (struct smt_exchange){.kind = SMT_EXCHANGE_STATE}, "(reset)");
        smt_transcript_clear(feeder->transcript);
        feeder->generation = state->stack.generation;
        feeder->options_serial = feeder->entries = feeder->prepared_for = 0;
        feeder->started = false;
        g_array_set_size(feeder->scopes, 0);
    }
    write_options(feeder, out);
    write_limits(feeder, out);

    /* A question about the solver needs no state, and must not stop the logic being set later. */
    const struct smt_command *query = feeder->step.query;
    if (!feeder->started && !feeder->step.check && query &&
        (query->kind == SMT_GET_INFO || query->kind == SMT_GET_OPTION)) {
        feeder->stage = QUERY;
        return;
    }
    if (!feeder->started) {
        feeder->started = true;
        g_strlcpy(feeder->logic, feeder->wanted_logic, sizeof feeder->logic);
        smt_transcript_set_logic(feeder->transcript, feeder->logic);
        if (*feeder->logic)
            write_line(feeder, out,
                       (struct smt_exchange){SMT_EXCHANGE_LOGIC, .line = state->logic_line},
                       "(set-logic %s)", feeder->logic);
    }
    pop_dead_scopes(feeder, out);
}

/* Returns false when the solver has the whole stack. */
static bool write_next_entry(struct smt_feeder *feeder, GString *out)
{
    const struct smt_stack *stack = &feeder->state->stack;
    const struct smt_scope *scope = feeder->scopes->len < stack->scopes->len
                                        ? smt_stack_scope(stack, feeder->scopes->len)
                                        : NULL;
    if (scope && scope->first_entry == feeder->entries) {
        struct pushed pushed = {scope->serial, scope->levels, scope->first_entry};
        g_array_append_val(feeder->scopes, pushed);
        write_line(feeder, out, (struct smt_exchange){.kind = SMT_EXCHANGE_STATE}, "(push %u)",
                   scope->levels);
        return true;
    }
    if (feeder->entries >= stack->entries->len)
        return false;
    struct smt_entry entry = g_array_index(stack->entries, struct smt_entry, feeder->entries++);
    if (!entry.defines_negative ||
        !(feeder->profile->negative_literals || profile_notes(feeder->profile, negative_literals)))
        write_text(feeder, out, SMT_EXCHANGE_STATE,
                   &(struct smt_command){stack->text->str + entry.start, entry.length, entry.line,
                                         .last_line = entry.last_line});
    return true;
}

static void write_stage(struct smt_feeder *feeder, GString *out)
{
    const struct smt_step *step = &feeder->step;
    if (feeder->stage == ENTRIES && write_next_entry(feeder, out))
        return;
    enum stage stage = (enum stage)feeder->stage++;
    if (stage == SETTINGS) {
        write_settings(feeder, out);
    } else if (stage == PINS && step->check && step->pins && step->pins->len) {
        write_line(feeder, out,
                   (struct smt_exchange){SMT_EXCHANGE_STATE, .line = step->check->line}, "%s",
                   step->pins->str);
        feeder->pinned = true;
    } else if (stage == CHECK && step->check) {
        /* A solver that has answered before has shown that it is silent unless it rejects a
         * command, so its check can share the marker of those before it and save a wake-up. */
        if (feeder->marker_owed && feeder->has_checked &&
            last_exchange(feeder)->kind == SMT_EXCHANGE_STATE)
            last_exchange(feeder)->kind = SMT_EXCHANGE_CHECK;
        write_text(feeder, out, SMT_EXCHANGE_CHECK, step->check);
        feeder->check_serial = step->check_serial;
        feeder->has_checked = true;
        smt_transcript_note_check(feeder->transcript);
    } else if (stage == QUERY && step->query) {
        write_text(feeder, out, SMT_EXCHANGE_QUERY, step->query);
    } else if (stage == MARKER) {
        if (!feeder->exchanges->len) /* every step hears back */
            open_exchange(feeder, out, (struct smt_exchange){.kind = SMT_EXCHANGE_STATE});
        close_exchange(feeder, out);
    }
}

void smt_feeder_fill(struct smt_feeder *feeder, GString *out, size_t bytes)
{
    while (out->len < bytes && !smt_feeder_is_finished(feeder)) {
        if (!feeder->rest_length) {
            write_stage(feeder, out);
            continue;
        }
        size_t length = MIN(feeder->rest_length, bytes - out->len);
        g_string_append_len(out, feeder->rest, (gssize)length);
        feeder->rest += length;
        feeder->rest_length -= length;
        if (!feeder->rest_length)
            g_string_append_c(out, '\n');
    }
}

bool smt_feeder_is_finished(const struct smt_feeder *feeder)
{
    return feeder->stage == FINISHED;
}

uint32_t smt_feeder_script_line(const struct smt_feeder *feeder, uint64_t line)
{
    line = MIN(line, feeder->line);
    for (size_t i = feeder->places->len; i-- > 0;) {
        struct place place = g_array_index(feeder->places, struct place, i);
        if (place.written_line <= line)
            return place.script_line + (uint32_t)(line - place.written_line);
    }
    return 0;
}
