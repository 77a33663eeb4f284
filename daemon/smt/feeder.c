#include "smt/feeder.h"

#include <sodium.h>

struct place {
    uint32_t written_line;
    uint32_t script_line;
};

void smt_feeder_init(struct smt_feeder *feeder, const struct smt_task *task,
                     const struct profile *profile, struct smt_concessions concessions)
{
    *feeder = (struct smt_feeder){
        .task = task,
        .profile = profile,
        .concessions = concessions,
        .exchanges = g_array_new(FALSE, FALSE, sizeof(struct smt_exchange)),
        .places = g_array_new(FALSE, FALSE, sizeof(struct place)),
    };
    unsigned char secret[sizeof feeder->marker / 2];
    randombytes_buf(secret, sizeof secret);
    sodium_bin2hex(feeder->marker, sizeof feeder->marker, secret, sizeof secret);
}

void smt_feeder_done(struct smt_feeder *feeder)
{
    g_array_unref(feeder->exchanges);
    g_array_unref(feeder->places);
}

void smt_feeder_begin(struct smt_feeder *feeder, const struct smt_step *step)
{
    feeder->step = step;
    g_array_set_size(feeder->exchanges, 0);
}

static void close_exchange(struct smt_feeder *feeder, GString *out)
{
    if (!feeder->marker_owed)
        return;
    g_string_append_printf(out, "(echo \"%s\")\n", feeder->marker);
    feeder->line++;
    feeder->marker_owed = false;
}

/* Commands without replies share one marker, so that a long script costs few wake-ups. */
static void open_exchange(struct smt_feeder *feeder, GString *out, enum smt_exchange_kind kind)
{
    GArray *exchanges = feeder->exchanges;
    if (feeder->marker_owed && (kind == SMT_EXCHANGE_STATE || kind == SMT_EXCHANGE_OPTIONAL) &&
        g_array_index(exchanges, struct smt_exchange, exchanges->len - 1).kind == kind)
        return;
    close_exchange(feeder, out);
    struct smt_exchange exchange = {kind, feeder->next};
    g_array_append_val(exchanges, exchange);
    feeder->marker_owed = true;
}

static void note_place(struct smt_feeder *feeder, uint32_t script_line)
{
    if (!feeder->places->len || smt_feeder_script_line(feeder, feeder->line) != script_line) {
        struct place place = {feeder->line, script_line};
        g_array_append_val(feeder->places, place);
    }
}

static void write_command(struct smt_feeder *feeder, GString *out, enum smt_exchange_kind kind,
                          const struct smt_command *command)
{
    open_exchange(feeder, out, kind);
    note_place(feeder, command->line);
    feeder->rest = feeder->task->script->text->str + command->start;
    feeder->rest_length = command->end - command->start;
    feeder->line += command->last_line - command->line + 1;
}

static void write_logic(struct smt_feeder *feeder, GString *out, const struct smt_command *command)
{
    const char *logic = feeder->concessions.open_logic ? "ALL" : feeder->task->inferred_logic;
    feeder->logic_inferred |= !smt_logic_is_open(logic);
    open_exchange(feeder, out, SMT_EXCHANGE_LOGIC);
    note_place(feeder, command->line);
    g_string_append_printf(out, "(set-logic %s)\n", logic);
    feeder->line++;
}

/* Turns on what the script's follow-ups need, and nothing else: models and cores cost time. */
static void prepare(struct smt_feeder *feeder, GString *out)
{
    const uint32_t *counts = feeder->task->script->walker.tally.commands;
    for (size_t kind = 0; !feeder->prepared && kind < SMT_COMMAND_COUNT; kind++) {
        if (!counts[kind] || !smt_commands[kind].needs_option)
            continue;
        open_exchange(feeder, out, SMT_EXCHANGE_OPTIONAL);
        g_string_append_printf(out, "(set-option :%s true)\n", smt_commands[kind].needs_option);
        feeder->line++;
    }
    feeder->prepared = true;
}

static void take_option(struct smt_feeder *feeder, GString *out, const struct smt_command *command)
{
    const struct smt_option *option = smt_task_option(feeder->task, command);
    if (option->class >= SMT_OPTION_LIMIT ||
        g_hash_table_contains(feeder->concessions.dropped_options, option))
        return;
    bool unclaimed = option->class == SMT_OPTION_UNCLAIMED;
    if (!unclaimed && smt_option_claim(feeder->profile, option->name) == SMT_OPTION_UNCLAIMED)
        return;
    prepare(feeder, out);
    bool required = unclaimed && feeder->next < feeder->step->check;
    if (!unclaimed || !feeder->profile->accepts_any_option)
        write_command(feeder, out, required ? SMT_EXCHANGE_OPTION : SMT_EXCHANGE_OPTIONAL, command);
    else if (required) /* its silence would prove nothing, so it is taken to refuse */
        open_exchange(feeder, out, SMT_EXCHANGE_OPTION);
}

static void take_logic(struct smt_feeder *feeder, GString *out, const struct smt_command *command)
{
    g_autofree char *logic = smt_script_atom(feeder->task->script, command, 1);
    prepare(feeder, out);
    if (feeder->profile->infer_logic && smt_logic_is_open(logic))
        write_logic(feeder, out, command);
    else
        write_command(feeder, out, SMT_EXCHANGE_LOGIC, command);
    feeder->logic_set = true;
}

/* In SMT-LIB, -3 is a symbol. A script that never declares it means the number. */
static void define_negatives(struct smt_feeder *feeder, GString *out,
                             const struct smt_command *command)
{
    const struct smt_script *script = feeder->task->script;
    bool only_reals = g_str_has_suffix(feeder->task->logic, "RA") &&
                      !g_str_has_suffix(feeder->task->logic, "IRA");
    for (size_t i = 0; i < script->walker.negatives->len; i++) {
        struct smt_token token = g_array_index(script->walker.negatives, struct smt_token, i);
        g_autofree char *name = g_strndup(script->text->str + token.start, token.length);
        bool decimal = strchr(name, '.');
        open_exchange(feeder, out, SMT_EXCHANGE_STATE);
        note_place(feeder, command->line);
        g_string_append_printf(out, "(define-fun %s () %s (- %s%s))\n", name,
                               decimal || only_reals ? "Real" : "Int", name + 1,
                               only_reals && !decimal ? ".0" : "");
        feeder->line++;
    }
    feeder->negatives_defined = true;
}

/* These work before a logic is set, and do not stop one being set later. */
static bool is_neutral(const struct smt_command *command)
{
    return command->kind == SMT_GET_INFO || command->kind == SMT_GET_OPTION;
}

static void take_other(struct smt_feeder *feeder, GString *out, const struct smt_command *command)
{
    prepare(feeder, out);
    if (!feeder->logic_set && !is_neutral(command)) {
        if (feeder->profile->infer_logic)
            write_logic(feeder, out, command);
        feeder->logic_set = true;
    }
    if (feeder->logic_set && !feeder->negatives_defined && !feeder->profile->negative_literals)
        define_negatives(feeder, out, command);
    enum smt_exchange_kind kind = SMT_EXCHANGE_STATE;
    if (command->effect == SMT_CHECK)
        kind = SMT_EXCHANGE_CHECK;
    else if (command->effect == SMT_QUERY || feeder->next > feeder->step->check)
        kind = SMT_EXCHANGE_QUERY;
    write_command(feeder, out, kind, command);
}

static void take_command(struct smt_feeder *feeder, GString *out)
{
    const struct smt_step *step = feeder->step;
    const struct smt_command *command = smt_script_command(feeder->task->script, feeder->next);
    bool replayed = feeder->next < step->first;
    if (command->effect == SMT_LOCAL || (replayed && command->effect != SMT_STATE))
        return;

    if (command->kind == SMT_RESET) {
        if (feeder->prepared)
            write_command(feeder, out, SMT_EXCHANGE_STATE, command);
        feeder->prepared = feeder->logic_set = feeder->negatives_defined = false;
    } else if (command->kind == SMT_SET_OPTION) {
        take_option(feeder, out, command); /* even before a reset, which some options outlive */
    } else if (replayed && feeder->next < step->replay_from) {
        return;
    } else if (command->kind == SMT_SET_LOGIC) {
        take_logic(feeder, out, command);
    } else {
        take_other(feeder, out, command);
    }
}

void smt_feeder_fill(struct smt_feeder *feeder, GString *out, size_t bytes)
{
    while (out->len < bytes && !smt_feeder_is_finished(feeder)) {
        if (feeder->rest_length) {
            size_t length = MIN(feeder->rest_length, bytes - out->len);
            g_string_append_len(out, feeder->rest, (gssize)length);
            feeder->rest += length;
            feeder->rest_length -= length;
            if (!feeder->rest_length)
                g_string_append_c(out, '\n');
        } else if (feeder->next < feeder->step->end) {
            take_command(feeder, out);
            feeder->next++;
        } else {
            close_exchange(feeder, out);
        }
    }
}

bool smt_feeder_is_finished(const struct smt_feeder *feeder)
{
    return feeder->next == feeder->step->end && !feeder->rest_length && !feeder->marker_owed;
}

uint32_t smt_feeder_script_line(const struct smt_feeder *feeder, uint64_t line)
{
    line = MIN(line, feeder->line);
    for (size_t i = feeder->places->len; i-- > 0;) {
        struct place place = g_array_index(feeder->places, struct place, i);
        if (place.written_line <= line)
            return place.script_line + (uint32_t)(line - place.written_line);
    }
    return 1;
}
