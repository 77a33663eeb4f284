#include "smt/terms/pruning.h"

/* A symbol is among an assertion's rarest if at most this many times as many assertions use it as
 * use the rarest one. */
enum { RARITY_TOLERANCE = 4 };

/* Of all bytes, in percent: the most that a pruned query may keep, and the least that it must have
 * more than one of a lesser depth. */
enum { MOST_KEPT = 60, LEAST_ADDED = 3 };

/* Assertions may share their nodes, and each is walked by itself. */
enum { VISITS_PER_NODE = 8, FREE_VISITS = 100000 };

/* A command is added when all of a trigger's symbols have been reached. */
struct trigger {
    uint32_t command, missing;
};

struct watch {
    uint32_t trigger, next; /* a list for each symbol, whose end is 0 */
};

struct symbol_note {
    uint32_t command; /* that declares it */
    uint32_t uses;    /* by how many assertions */
    uint32_t first_watch;
    uint32_t walk; /* that has last met it */
    bool is_reached;
};

struct search {
    const struct statements *statements;
    const struct term_store *store;
    struct symbol_note *symbols;
    uint8_t *depths; /* by command */
    GArray *triggers, *watches;
    struct term_stack now, later; /* commands to add in this round, and in the next */

    uint32_t walk, *walks; /* by term: the walk that has last met it */
    struct term_stack waiting, found;
    int64_t visits_left;
};

/* Sets `found` to the functions in a term. */
static void find_symbols(struct search *s, term_t root)
{
    s->found.count = 0;
    s->walk++;
    for (term_push(&s->waiting, root); s->waiting.count; s->visits_left--) {
        term_t term = s->waiting.items[--s->waiting.count];
        if (s->walks[term] == s->walk)
            continue;
        s->walks[term] = s->walk;
        const struct term *node = term_at(s->store, term);
        uint32_t symbol = term_function(node);
        if (symbol && s->symbols[symbol].walk != s->walk)
            term_push(&s->found, symbol);
        s->symbols[symbol].walk = s->walk;
        for (uint32_t i = 0; i < node->count; i++)
            term_push(&s->waiting, term_operand(s->store, term, i));
    }
}

static void add_trigger(struct search *s, uint32_t command, const uint32_t *symbols, uint32_t count)
{
    if (!count)
        term_push(&s->later, command);
    for (uint32_t i = 0; i < count; i++) {
        struct watch watch = {s->triggers->len, s->symbols[symbols[i]].first_watch};
        s->symbols[symbols[i]].first_watch = s->watches->len;
        g_array_append_val(s->watches, watch);
    }
    g_array_append_vals(s->triggers, &(struct trigger){command, count}, 1);
}

/* Any of the constants in a `distinct` may need it. */
static void add_plain_triggers(struct search *s, uint32_t command, term_t term)
{
    find_symbols(s, term);
    uint64_t most_uses = UINT32_MAX;
    for (uint32_t i = 0; term_op(s->store, term) != OP_DISTINCT && i < s->found.count; i++)
        most_uses =
            MIN(most_uses, (uint64_t)RARITY_TOLERANCE * MAX(s->symbols[s->found.items[i]].uses, 1));
    for (uint32_t i = 0; i < s->found.count; i++)
        if (s->symbols[s->found.items[i]].uses <= most_uses)
            add_trigger(s, command, &s->found.items[i], 1);
    if (!s->found.count)
        add_trigger(s, command, NULL, 0);
}

/* An assertion is added for the sake of any of its conjuncts, whatever guards them. */
static void add_triggers(struct search *s, uint32_t command, term_t assertion)
{
    g_auto(term_stack_t) parts = {0};
    for (term_push(&parts, assertion); parts.count && s->visits_left-- > 0;) {
        term_t part = parts.items[--parts.count];
        const struct term *node = term_at(s->store, part);
        term_t body = node->op == OP_FORALL ? term_body(s->store, part) : TERM_NONE;
        if (node->op == OP_AND || node->op == OP_IMPLIES) {
            for (uint32_t i = node->op == OP_AND ? 0 : node->count - 1; i < node->count; i++)
                term_push(&parts, term_operand(s->store, part, i));
        } else if (term_op(s->store, body) == OP_PATTERNS) {
            for (uint32_t i = 1; i < term_at(s->store, body)->count; i++) {
                find_symbols(s, term_operand(s->store, body, i));
                add_trigger(s, command, s->found.items, s->found.count);
            }
        } else if (part != TERM_TRUE) {
            add_plain_triggers(s, command, part);
        }
    }
}

/* The last thing that a command asserts, or none. */
static term_t assertion_of(const struct search *s, uint32_t command)
{
    struct command_span span = statements_span(s->statements, command);
    if (span.statement == span.statement_end)
        return TERM_NONE;
    const struct statement *last = statements_at(s->statements, span.statement_end - 1);
    return last->kind == SMT_ASSERT ? last->term : TERM_NONE;
}

static void note_symbols(struct search *s)
{
    for (uint32_t command = 0; command < s->statements->commands->len; command++) {
        struct command_span span = statements_span(s->statements, command);
        for (uint32_t symbol = span.symbol; symbol < span.symbol_end; symbol++)
            s->symbols[symbol].command = command;
        for (uint32_t i = span.mention; assertion_of(s, command) && i < span.mention_end; i++)
            s->symbols[s->statements->reader.mentions.items[i]].uses++;
    }
}

static void reach(struct search *s, struct symbol_note *symbol)
{
    if (symbol->is_reached)
        return;
    symbol->is_reached = true;
    term_push(&s->now, symbol->command);
    for (uint32_t at = symbol->first_watch; at;
         at = g_array_index(s->watches, struct watch, at).next) {
        struct trigger *trigger = &g_array_index(
            s->triggers, struct trigger, g_array_index(s->watches, struct watch, at).trigger);
        if (!--trigger->missing)
            term_push(&s->later, trigger->command);
    }
}

/* A `distinct` of all of a program's constants says nothing of which ones matter. */
static void add_command(struct search *s, uint32_t command, unsigned depth)
{
    if (s->depths[command] != PRUNING_NEVER)
        return;
    s->depths[command] = (uint8_t)MIN(depth, PRUNING_NEVER - 1);
    if (depth && term_op(s->store, assertion_of(s, command)) == OP_DISTINCT)
        return;
    struct command_span span = statements_span(s->statements, command);
    for (uint32_t i = span.mention; i < span.mention_end; i++)
        reach(s, &s->symbols[s->statements->reader.mentions.items[i]]);
}

static void spread(struct search *s)
{
    bool has_goal = false;
    for (uint32_t command = s->statements->commands->len; command-- > 0 && s->visits_left > 0;) {
        term_t assertion = assertion_of(s, command);
        bool is_check = statements_span(s->statements, command).entry == STATEMENTS_NO_ENTRY;
        if (is_check || (assertion && !has_goal))
            term_push(&s->now, command);
        else if (assertion)
            add_triggers(s, command, assertion);
        has_goal |= assertion && !is_check;
    }
    for (unsigned depth = 0; s->now.count; depth++) {
        while (s->now.count)
            add_command(s, s->now.items[--s->now.count], depth);
        struct term_stack spent = s->now;
        s->now = s->later;
        s->later = spent;
    }
}

/* What vsel does not understand may be an error, which the solver must see. A recursive definition
 * is an axiom, and the names of sorts are not tracked. */
static bool may_drop(const struct search *s, struct command_span span)
{
    if (span.is_opaque || span.statement == span.statement_end)
        return false;
    enum smt_command_kind kind = statements_at(s->statements, span.statement_end - 1)->kind;
    return kind == SMT_ASSERT || kind == SMT_DECLARE_FUN || kind == SMT_DEFINE_FUN;
}

/* A command needs those that declare its symbols, and they all come before it. */
static void fill_in(struct search *s, struct pruning *pruning)
{
    for (uint32_t command = s->statements->commands->len; command-- > 0;) {
        struct command_span span = statements_span(s->statements, command);
        uint8_t depth = may_drop(s, span) ? s->depths[command] : 0;
        for (uint32_t i = span.mention; i < span.mention_end; i++) {
            uint8_t *needed =
                &s->depths[s->symbols[s->statements->reader.mentions.items[i]].command];
            *needed = MIN(*needed, depth);
        }
        if (span.entry != STATEMENTS_NO_ENTRY)
            pruning->depths[span.entry] = depth;
        pruning->bytes[depth] += span.bytes;
    }
    for (size_t depth = 1; depth <= PRUNING_NEVER; depth++)
        pruning->bytes[depth] += pruning->bytes[depth - 1];
}

struct pruning *pruning_new(const struct statements *statements, size_t entries)
{
    struct pruning *pruning = g_new(struct pruning, 1);
    *pruning = (struct pruning){.depths = g_new0(uint8_t, entries + 1)};
    if (!statements_are_exact(statements))
        return pruning;
    const struct term_store *store = &statements->reader.store;
    g_autofree struct symbol_note *symbols = g_new0(struct symbol_note, store->symbols->len);
    g_autofree uint8_t *depths = g_new(uint8_t, statements->commands->len + 1);
    g_autofree uint32_t *walks = g_new0(uint32_t, store->count);
    g_autoptr(GArray) triggers = g_array_new(FALSE, FALSE, sizeof(struct trigger));
    g_autoptr(GArray) watches = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct watch)), 1);
    memset(depths, PRUNING_NEVER, statements->commands->len);
    struct search s = {
        statements,     store,
        symbols,        depths,
        triggers,       watches,
        .walks = walks, .visits_left = FREE_VISITS + (int64_t)VISITS_PER_NODE * store->count};
    note_symbols(&s);
    spread(&s);
    if (s.visits_left > 0)
        fill_in(&s, pruning);
    term_stack_done(&s.now);
    term_stack_done(&s.later);
    term_stack_done(&s.waiting);
    term_stack_done(&s.found);
    return pruning;
}

void pruning_free(struct pruning *pruning)
{
    if (pruning)
        g_free(pruning->depths);
    g_free(pruning);
}

bool pruning_pays(const struct pruning *pruning, unsigned depth, unsigned lesser)
{
    uint64_t all = pruning->bytes[PRUNING_NEVER], kept = pruning->bytes[depth];
    return 100 * kept < MOST_KEPT * all &&
           (!lesser || 100 * (kept - pruning->bytes[lesser]) >= LEAST_ADDED * all);
}
