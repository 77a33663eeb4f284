#include "smt/graph/builder.h"

#include "base/clock.h"
#include "smt/graph/rewriting.h"
#include "smt/state.h"
#include "smt/terms/statements.h"

GString *graph_source(const struct smt_state *state)
{
    const struct smt_command *check = state->command;
    bool assumes = check && check->kind == SMT_CHECK_SAT_ASSUMING;
    size_t length = state->stack.text->len + (assumes ? check->length : 0);
    if (length > GRAPH_MAX_TEXT_BYTES)
        return NULL;
    GString *source = g_string_sized_new(length + 2 * SMT_MAX_LOGIC);
    g_string_printf(source, "(set-logic |%s|)", state->declared_logic);
    g_string_append_len(source, state->stack.text->str, (gssize)state->stack.text->len);
    return assumes ? g_string_append_len(source, check->text, check->length) : source;
}

/* The shape of each node of the term graph, by its id. */
struct translation {
    struct rewriter rewriter;
    uint32_t *shapes;
    uint32_t *positions; /* of a definition's parameter, from 1; or 0 */
    struct term_stack operands;
};

static void number_parameters(const struct term_store *store, uint32_t *positions)
{
    for (uint32_t index = 1; index < store->symbols->len; index++) {
        const struct term_symbol *symbol = term_symbol(store, index);
        for (uint32_t i = 0; symbol->kind == SYMBOL_DEFINED && i < symbol->arity; i++)
            positions[term_operand(store, symbol->body, i)] = i + 1;
    }
}

/* As in pySMT, a bound variable is the symbol of that name and sort. */
static uint32_t symbol_shape(struct translation *t, term_t name, term_t sort)
{
    return shapes_make(
        &t->rewriter.shapes,
        (struct shape){detail_with(name, (uint64_t)sort << 32), .token = TOKEN_symbol}, NULL);
}

/* Definitions are expanded, but a recursive one counts as a declaration. */
static uint32_t translate_call(struct translation *t, const struct term *node)
{
    const struct term_store *store = t->rewriter.store;
    const struct term_symbol *symbol = term_symbol(store, node->index[0]);
    if (symbol->kind == SYMBOL_DEFINED && node->count)
        return shapes_substitute(&t->rewriter.shapes, t->shapes[term_body(store, symbol->body)],
                                 t->operands.items, node->count);
    if (symbol->kind == SYMBOL_DEFINED)
        return t->shapes[symbol->body];
    if (!node->count)
        return symbol_shape(t, symbol->name, node->sort);
    return shapes_make(
        &t->rewriter.shapes,
        (struct shape){node->index[0], .count = node->count, .token = TOKEN_function},
        t->operands.items);
}

static uint32_t translate_binder(struct translation *t, const struct term *node)
{
    struct shape shape = {.count = 1,
                          .token = node->op == OP_FORALL   ? TOKEN_forall
                                   : node->op == OP_EXISTS ? TOKEN_exists
                                                           : TOKEN_other};
    for (uint32_t i = 0; i + 1 < node->count; i++)
        shape.detail = detail_with(shape.detail, t->operands.items[i]);
    return shapes_make(&t->rewriter.shapes, shape, &t->operands.items[node->count - 1]);
}

static uint32_t translate(struct translation *t, term_t term)
{
    const struct term_store *store = t->rewriter.store;
    struct term node = *term_at(store, term);
    t->operands.count = 0;
    for (uint32_t i = 0; i < node.count; i++)
        term_push(&t->operands, t->shapes[term_operand(store, term, i)]);
    switch (node.op) {
    case OP_VARIABLE:
        return t->positions[term] ? shapes_parameter(&t->rewriter.shapes, t->positions[term] - 1)
                                  : symbol_shape(t, node.index[1], node.sort);
    case OP_FORALL:
    case OP_EXISTS:
    case OP_LAMBDA:
        return translate_binder(t, &node);
    case OP_PATTERNS:
        return t->operands.items[0];
    case OP_APPLY:
        return translate_call(t, &node);
    default:
        return node.op < OP_NUMBER ? 0 : rewrite(&t->rewriter, term, t->operands.items);
    }
}

/* An assertion that could not be read has its whole text as its name. */
static bool is_unread(const struct term_store *store, term_t term)
{
    const struct term *node = term_at(store, term);
    return node->op == OP_OPAQUE && !node->count && *term_text(store, node->index[0]) == '(';
}

static struct graph *graph_of_statements(struct statements *statements)
{
    struct term_store *store = &statements->reader.store;
    uint32_t count = store->count;
    g_autofree uint32_t *shapes = g_new0(uint32_t, count), *positions = g_new0(uint32_t, count);
    struct translation t = {.rewriter.store = store, shapes, positions};
    shapes_init(&t.rewriter.shapes);
    number_parameters(store, positions);
    term_push(&t.operands, 0);
    for (term_t term = 1; term < count && !t.rewriter.shapes.spent; term++)
        shapes[term] = translate(&t, term);

    bool malformed = false;
    t.operands.count = 0;
    for (size_t i = 0; i < statements->all->len; i++) {
        const struct statement *statement = statements_at(statements, i);
        if (statement->kind != SMT_ASSERT)
            continue;
        malformed |= is_unread(store, statement->term);
        term_push(&t.operands, shapes[statement->term]);
    }
    uint32_t root = rewrite_conjunction(&t.rewriter.shapes, t.operands.items, t.operands.count);
    struct graph *graph = malformed ? NULL : shapes_graph(&t.rewriter.shapes, root);
    term_stack_done(&t.operands);
    shapes_done(&t.rewriter.shapes);
    return graph;
}

struct graph *graph_build(GString *source)
{
    if (!source)
        return NULL;
    struct statements statements;
    statements_init(&statements);
    statements_read(&statements, source->str, (uint32_t)source->len, 1);
    struct graph *graph = graph_of_statements(&statements);
    statements_done(&statements);
    return graph;
}

struct graph *graph_of_state(const struct smt_state *state, double *seconds)
{
    double started_s = clock_now_s();
    g_autoptr(GString) source = graph_source(state);
    struct graph *graph = graph_build(source);
    *seconds = clock_now_s() - started_s;
    return graph;
}
