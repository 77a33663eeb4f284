#include "smt/state_internal.h"

#include "smt/info.h"
#include "smt/printing.h"

#include <errno.h>

enum { MAX_SCOPES = 100000 };

/* A command needs nothing more. */
#define CARRIED_OUT SMT_NEEDS_INPUT

struct smt_state *smt_state_new(struct smt_script *script, const struct config *config,
                                enum smt_keeping keeping)
{
    struct smt_state *state = g_new(struct smt_state, 1);
    *state = (struct smt_state){
        .config = config,
        .script = script,
        .whole = script->complete,
        .format = standard_reply_format,
        .unprinted = UINT_MAX,
        .own_commands = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .incremental = !script->complete,
        .prepared_for = script->complete ? 0 : 1U << SMT_GET_MODEL,
    };
    smt_stack_init(&state->stack, &script->walker, keeping);
    smt_options_init(&state->options, config);
    return state;
}

void smt_state_free(struct smt_state *state)
{
    if (!state)
        return;
    smt_stack_done(&state->stack);
    smt_options_done(&state->options);
    smt_script_free(state->script);
    g_hash_table_unref(state->own_commands);
    g_free(state->command);
    g_free(state);
}

/* Of NAME, which stands for NAME=true, or of NAME=VALUE. */
static bool is_set(const struct smt_state *state, const char *setting)
{
    g_auto(GStrv) parts = g_strsplit(setting, "=", 2);
    return g_strcmp0(smt_options_value(&state->options, parts[0]), parts[1] ? parts[1] : "true") ==
           0;
}

static void choose_format(struct smt_state *state)
{
    const struct solver *emulated_solver = state->emulated_solver;
    if (!emulated_solver)
        return;
    state->format = standard_reply_format;
    if (emulated_solver->bare_echo)
        state->format.echo = "bare";
    const struct format_rule *rules = emulated_solver->replies.items;
    for (size_t i = 0; i < emulated_solver->replies.count; i++)
        if (solver_is_within(emulated_solver, rules[i].versions) &&
            (!rules[i].when || is_set(state, rules[i].when)) &&
            (!rules[i].unless || !is_set(state, rules[i].unless)))
            reply_format_apply(&state->format, &rules[i]);
}

void smt_state_impersonate(struct smt_state *state, const struct solver *emulated_solver)
{
    state->emulated_solver = state->options.emulated_solver = emulated_solver;
    choose_format(state);
}

void smt_state_require_models(struct smt_state *state)
{
    state->prepared_for |= 1U << SMT_GET_MODEL;
}

int smt_state_preset(struct smt_state *state, const char *setting, struct error *error)
{
    g_auto(GStrv) parts = g_strsplit(setting, "=", 2);
    if (!parts[0] || !parts[1] || !smt_name_is_plain(parts[0], 200) ||
        !smt_name_is_plain(parts[1], 200))
        return error_set(error, -EINVAL, "expected an option as NAME=VALUE, not %.100s", setting);
    g_autofree char *text = g_strdup_printf("(set-option :%s %s)", parts[0], parts[1]);
    int r = smt_options_set(
        &state->options, &(struct smt_command){text, (uint32_t)strlen(text), 1, 1, SMT_SET_OPTION},
        error);
    smt_options_keep(&state->options);
    choose_format(state);
    return r;
}

bool smt_logic_is_open(const char *logic)
{
    return !*logic || g_str_equal(logic, "ALL") || g_str_equal(logic, "ALL_SUPPORTED");
}

int smt_own_command_effect(const struct solver *solver, const char *name)
{
    if (patterns_match(&solver->state_commands, name, NULL))
        return SMT_STATE;
    if (patterns_match(&solver->check_commands, name, NULL))
        return SMT_CHECK;
    return patterns_match(&solver->query_commands, name, NULL) ? SMT_QUERY : -1;
}

/* Notes a command that some profile knows, and returns its effect; or else -1. */
static int note_own_command(struct smt_state *state, const struct smt_command *command)
{
    g_autofree char *name = smt_command_atom(command, 0);
    int effect = -1;
    for (size_t i = 0; effect < 0 && i < state->config->solvers->len; i++)
        effect = smt_own_command_effect(state->config->solvers->pdata[i], name);
    if (effect >= 0 && !g_hash_table_contains(state->own_commands, name))
        g_hash_table_insert(state->own_commands, g_steal_pointer(&name),
                            g_memdup2(&command->line, sizeof command->line));
    return effect;
}

/* Tactics and the like take options too, and some of those name files. */
static int check_keywords(struct smt_state *state, const struct smt_command *command)
{
    struct smt_lexer lexer = smt_command_lexer(command);
    while (lexer.at < command->length) {
        struct smt_token token = smt_lexer_next(&lexer);
        if (token.kind != SMT_KEYWORD)
            continue;
        g_autofree char *name = g_strndup(lexer.text + token.start + 1, token.length - 1);
        if (!smt_option_is_harmless(state->config, name))
            return error_set(&state->refusal, -EINVAL,
                             "the option :%.200s is refused inside a command", name);
    }
    return 0;
}

/* Gives its effect, or a negative error. */
static int read_own_command(struct smt_state *state, const struct smt_command *command)
{
    g_autofree char *name = smt_command_atom(command, 0);
    if (g_str_equal(name, "include"))
        return error_set(&state->refusal, -EINVAL,
                         "include is refused: vsel opens no file that a script names");
    int r = check_keywords(state, command);
    int effect = r < 0 ? r : note_own_command(state, command);
    if (r < 0 || effect >= 0)
        return effect;
    if (g_str_has_prefix(name, "get-"))
        return SMT_LOCAL; /* it can change nothing, so it is merely unsupported */
    return error_set(&state->refusal, -EINVAL,
                     "%.60s is not a command of SMT-LIB or of any solver's profile", name);
}

static void foresee_command(const struct smt_command *command, void *data)
{
    struct smt_state *state = data;
    state->coming[command->kind]++;
    int effect = command->kind == SMT_OWN_COMMAND ? note_own_command(state, command)
                                                  : (int)smt_commands[command->kind].effect;
    /* State that no later command asks about is never sent, and needs no incremental solver. */
    state->incremental |= effect == SMT_CHECK || (effect == SMT_QUERY && !state->following_up);
    if (effect == SMT_STATE && command->kind != SMT_SET_OPTION)
        state->following_up = false;
}

/* Solvers are started for what a whole script will ask, and no more: readiness for models, cores
 * and further checks costs time. For a stream, the options that it sets tell what it may ask.
 * A script that is tuned for a solver keeps them too, since they steer the search. */
static void prepare(struct smt_state *state, const struct smt_command *command)
{
    if (state->whole && !state->foreseen) {
        bool following_up = state->following_up;
        state->foreseen = true;
        smt_script_look_ahead(state->script, foresee_command, state);
        state->following_up = following_up;
    }
    smt_printing_foresee(state->options.prints, state->coming);
    bool as_set = !state->whole || g_hash_table_size(state->own_commands);
    for (size_t i = 0; !as_set && i < state->options.all->len; i++)
        as_set = smt_option_matters(state->options.all->pdata[i]);
    for (unsigned kind = 0; kind < SMT_COMMAND_COUNT; kind++) {
        const char *option = smt_commands[kind].needs_option;
        if (option && (kind == command->kind || state->coming[kind] ||
                       (as_set && smt_options_is_on(&state->options, option))))
            state->prepared_for |= 1U << (kind == SMT_GET_VALUE ? SMT_GET_MODEL : kind);
    }
    const uint32_t *counts = state->script->walker.counts.commands;
    state->incremental |= counts[SMT_PUSH] || counts[SMT_RESET_ASSERTIONS] ||
                          (state->prepared_for & 1U << SMT_GET_UNSAT_ASSUMPTIONS);
}

/* In SMT-LIB, -3 is a symbol. A script that never declares it means the number. */
static void define_negatives(struct smt_state *state, const struct smt_command *command)
{
    GArray *negatives = state->script->walker.negatives;
    const char *logic = state->declared_logic;
    for (size_t i = 0; i < negatives->len; i++) {
        struct smt_token token = g_array_index(negatives, struct smt_token, i);
        g_autofree char *name = g_strndup(state->script->text->str + token.start, token.length);
        bool decimal = strchr(name, '.');
        bool real = decimal || (g_str_has_suffix(logic, "RA") && !g_str_has_suffix(logic, "IRA"));
        g_autofree char *text =
            g_strdup_printf("(define-fun %s () %s (- %s%s))", name, real ? "Real" : "Int", name + 1,
                            real && !decimal ? ".0" : "");
        smt_stack_add(&state->stack,
                      &(struct smt_command){text, (uint32_t)strlen(text), command->line,
                                            command->line, SMT_DEFINE_FUN},
                      true);
    }
    g_array_set_size(negatives, 0);
}

static int set_logic(struct smt_state *state, const struct smt_command *command)
{
    g_autofree char *logic = smt_command_atom(command, 1);
    if (!logic || !smt_name_is_plain(logic, SMT_MAX_LOGIC))
        return error_set(&state->refusal, -EINVAL, "expected (set-logic NAME)");
    if (*state->declared_logic && !g_str_equal(logic, state->declared_logic))
        return error_set(&state->refusal, -EINVAL, "the logic was set on line %u",
                         state->logic_line);
    g_strlcpy(state->declared_logic, logic, SMT_MAX_LOGIC);
    state->logic_line = command->line;
    return 0;
}

static bool declares_globally(const struct smt_state *state)
{
    return smt_options_is_on(&state->options, "global-declarations") ||
           smt_options_is_on(&state->options, "global-decls");
}

static int change_scope(struct smt_state *state, const struct smt_command *command)
{
    struct smt_stack *stack = &state->stack;
    g_autofree char *number = smt_command_atom(command, 1);
    guint64 levels = 1;
    if (number && !g_ascii_string_to_unsigned(number, 10, 0, MAX_SCOPES, &levels, NULL))
        return error_set(&state->refusal, -EINVAL, "expected a number of levels up to %d",
                         MAX_SCOPES);

    if (command->kind == SMT_POP) {
        if (levels > stack->levels)
            return error_set(&state->refusal, -EINVAL, "there are only %u levels to pop",
                             (unsigned)stack->levels);
        smt_stack_pop(stack, levels, declares_globally(state));
    } else {
        if (stack->levels + levels > MAX_SCOPES)
            return error_set(&state->refusal, -EINVAL, "a script can push at most %d levels",
                             MAX_SCOPES);
        smt_stack_push(stack, (uint32_t)levels);
    }
    return 0;
}

/* Gives 1 if a solver might still reject the command. */
static int change_state(struct smt_state *state, const struct smt_command *command)
{
    switch (command->kind) {
    case SMT_SET_OPTION: {
        int r = smt_options_set(&state->options, command, &state->refusal);
        choose_format(state);
        return r;
    }
    case SMT_SET_LOGIC:
        return set_logic(state, command);
    case SMT_PUSH:
    case SMT_POP:
        return change_scope(state, command);
    case SMT_RESET:
        smt_stack_clear(&state->stack);
        /* Some clients go on waiting for success after a reset, and the others ask for it again. */
        smt_options_reset(&state->options, g_str_equal(state->format.reset, "keeps-success"));
        choose_format(state);
        state->declared_logic[0] = '\0';
        if (!state->whole)
            g_hash_table_remove_all(state->own_commands);
        return 0;
    case SMT_RESET_ASSERTIONS:
        smt_stack_pop(&state->stack, state->stack.levels, declares_globally(state));
        smt_stack_drop_assertions(&state->stack);
        state->script->walker.counts.commands[SMT_RESET_ASSERTIONS] = 1;
        if (!declares_globally(
                state)) /* solvers differ on whether declarations stay, so they decide */
            smt_stack_add(&state->stack, command, false);
        return 0;
    default:
        smt_stack_add(&state->stack, command, false);
        return 1;
    }
}

static enum smt_need stop_at(struct smt_state *state, const struct smt_command *command,
                             enum smt_need need)
{
    g_free(state->command);
    state->command = smt_command_copy(command);
    if (need == SMT_REFUSED) {
        error_describe(&state->refusal, "line %u: %s", command->line, state->refusal.message);
        if (command->kind != SMT_SET_OPTION &&
            command->kind != SMT_SET_LOGIC) /* these lose nothing */
            smt_stack_set_scope_error(&state->stack, state->refusal.message);
    } else {
        prepare(state, command);
    }
    return need;
}

/* Tools define terms after a check, to ask for their values. */
static bool keeps_model(const struct smt_command *command)
{
    return command->kind == SMT_SET_OPTION || command->kind == SMT_DEFINE_FUN ||
           command->kind == SMT_DEFINE_CONST || command->kind == SMT_DEFINE_SORT ||
           command->kind == SMT_DECLARE_FUN || command->kind == SMT_DECLARE_CONST;
}

static void move_on(struct smt_state *state, const GString *replies)
{
    if (state->following_up)
        state->moved_on_at = replies->len;
    state->following_up = false;
}

static enum smt_need carry_out(struct smt_state *state, const struct smt_command *command,
                               GString *replies)
{
    int effect = command->kind == SMT_OWN_COMMAND ? read_own_command(state, command)
                                                  : (int)smt_commands[command->kind].effect;
    if (effect < 0)
        return stop_at(state, command, SMT_REFUSED);
    if (state->script->walker.negatives->len)
        define_negatives(state, command);
    if (effect == SMT_CHECK) {
        move_on(state, replies);
        state->following_up = true;
        state->verdict = VERDICT_UNKNOWN;
        state->unprinted = UINT_MAX;
        return stop_at(state, command, SMT_NEEDS_CHECK);
    }
    if (effect != SMT_STATE && smt_info_reply(state, command, replies))
        return CARRIED_OUT;
    if (effect == SMT_QUERY)
        return stop_at(state, command, SMT_NEEDS_QUERY);

    int r = 0;
    if (effect == SMT_STATE) {
        if (!keeps_model(command))
            move_on(state, replies);
        r = change_state(state, command);
    }
    if (r < 0)
        return stop_at(state, command, SMT_REFUSED);
    if (!(state->options.prints & 1U << PRINTS_SUCCESS))
        return CARRIED_OUT;
    if (r > 0 && !state->whole)
        return stop_at(state, command, SMT_NEEDS_ACK);
    g_string_append(replies, "success\n");
    return CARRIED_OUT;
}

/* Makes the query for some output that an option asks for the state's command, if one is due. */
static bool stop_to_print(struct smt_state *state, bool at_end)
{
    uint32_t line = state->command ? state->command->line : 1;
    struct smt_command query = {.line = line, .last_line = line};
    enum verdict verdict = state->following_up ? state->verdict : VERDICT_UNKNOWN;
    unsigned due = state->unprinted & state->options.prints;
    unsigned left = due;
    bool found = smt_printing_next(&left, verdict, at_end, &query);
    state->unprinted &= ~(due & ~left);
    if (found)
        stop_at(state, &query, SMT_NEEDS_QUERY);
    return found;
}

enum smt_need smt_state_advance(struct smt_state *state, size_t *allowance, GString *replies)
{
    enum { ENOUGH_REPLY_BYTES = 1024 * 1024 };
    struct smt_command command;
    state->moved_on_at = SIZE_MAX;
    if (stop_to_print(state, false))
        return SMT_NEEDS_QUERY;
    while (smt_script_next(state->script, allowance, &command)) {
        enum smt_need need = carry_out(state, &command, replies);
        if (need != CARRIED_OUT)
            return need;
        if (replies->len > ENOUGH_REPLY_BYTES)
            return SMT_NEEDS_ALLOWANCE;
    }
    if (state->script->ended)
        return !state->script->fault && stop_to_print(state, true) ? SMT_NEEDS_QUERY : SMT_FINISHED;
    return *allowance ? SMT_NEEDS_INPUT : SMT_NEEDS_ALLOWANCE;
}

void smt_state_note_verdict(struct smt_state *state, enum verdict verdict)
{
    state->verdict = verdict;
}

void smt_state_logic(const struct smt_state *state, char logic[SMT_MAX_LOGIC])
{
    if (smt_logic_is_open(state->declared_logic))
        smt_infer_logic(&state->script->walker.counts, logic);
    else
        g_strlcpy(logic, state->declared_logic, SMT_MAX_LOGIC);
}

void smt_state_print_options(const struct smt_state *state, GString *out)
{
    for (size_t i = 0; i < state->options.all->len; i++) {
        const struct smt_option *option = state->options.all->pdata[i];
        if (smt_option_matters(option))
            g_string_append_printf(out, "%s\n", option->command->text);
    }
}

static void print_settings(const struct smt_state *state, GString *out)
{
    smt_state_print_options(state, out);
    if (*state->declared_logic)
        g_string_append_printf(out, "(set-logic %s)\n", state->declared_logic);
}

void smt_state_key(const struct smt_state *state, uint8_t key[KEY_BYTES])
{
    g_autoptr(GString) rest = g_string_new("\n");
    print_settings(state, rest);
    if (state->command)
        g_string_append(rest, state->command->text);
    crypto_generichash_state hash;
    smt_stack_hash(&state->stack, &hash);
    crypto_generichash_update(&hash, (const uint8_t *)rest->str, rest->len);
    crypto_generichash_final(&hash, key, KEY_BYTES);
}

void smt_state_print(const struct smt_state *state, const struct smt_command *check, GString *out)
{
    print_settings(state, out);
    for (size_t i = 0; i < state->stack.entries->len; i++) {
        struct smt_entry entry = g_array_index(state->stack.entries, struct smt_entry, i);
        g_string_append_len(out, state->stack.text->str + entry.start, entry.length);
        g_string_append_c(out, '\n');
    }
    g_string_append_printf(out, "%s\n", check->text);
}
