#include "term/evaluate.h"

#include "term/floats.h"
#include "term/regex.h"
#include "term/sort.h"
#include "term/theories.h"

/* A closed term's value holds for the whole epoch, and an open term's for one call of a function.
 * A variable's memo holds its argument. */
struct evaluator_memo {
    uint32_t stamp;
    term_t value;
};

/* A term that waits for a value. */
struct evaluator_frame {
    term_t term;
    uint32_t step;   /* how many operands it has asked for; or one of the two below */
    uint32_t base;   /* where their values start */
    uint32_t caller; /* the stamp to return to. In a connective, whether an operand was unknown. */
};

#define RETURNING UINT32_MAX         /* the next value is its own */
#define IN_FUNCTION (UINT32_MAX - 1) /* the same, and its term is a call */

/* Beyond the depth of the terms themselves. */
enum { MAX_RECURSION = 1 << 20 };

void evaluator_init(struct evaluator *e, struct term_store *store, struct model *model)
{
    *e = (struct evaluator){.store = store,
                            .model = model,
                            .tables = g_hash_table_new(NULL, NULL),
                            .derivatives = g_hash_table_new(NULL, NULL)};
    term_push(&e->values, TERM_NONE); /* so that no operands are still an array */
    for (size_t i = 0; i < G_N_ELEMENTS(e->z); i++) {
        mpz_init(e->z[i]);
        mpq_init(e->q[i]);
    }
}

void evaluator_done(struct evaluator *e)
{
    g_free(e->memos);
    g_free(e->frames);
    term_stack_done(&e->values);
    term_stack_done(&e->saved);
    term_stack_done(&e->characters);
    g_hash_table_unref(e->tables);
    g_hash_table_unref(e->derivatives);
    for (size_t i = 0; i < G_N_ELEMENTS(e->z); i++) {
        mpz_clear(e->z[i]);
        mpq_clear(e->q[i]);
    }
}

void evaluator_reset(struct evaluator *e, bool strict)
{
    if (e->stamps > UINT32_MAX / 2) {
        memset(e->memos, 0, e->memo_count * sizeof *e->memos);
        e->stamps = 0;
    }
    e->epoch = ++e->stamps;
    e->strict = strict;
    e->guessed = e->completed = false;
    g_hash_table_remove_all(e->tables);
    g_hash_table_remove_all(e->derivatives);
}

void evaluator_allow(struct evaluator *e, int64_t work, size_t bytes)
{
    e->work = work;
    e->max_bytes = term_store_bytes(e->store) + bytes;
}

static inline struct evaluator_memo *memo_of(struct evaluator *e, term_t term)
{
    if (G_UNLIKELY(term >= e->memo_count)) {
        uint32_t count = e->store->count + e->store->count / 2;
        e->memos = g_renew(struct evaluator_memo, e->memos, count);
        memset(e->memos + e->memo_count, 0, (count - e->memo_count) * sizeof *e->memos);
        e->memo_count = count;
    }
    return &e->memos[term];
}

static term_t first_element(struct evaluator *e, term_t sort)
{
    evaluator_spend(e, e->model->elements.count);
    for (uint32_t i = 0; i < e->model->elements.count; i++)
        if (term_sort(e->store, e->model->elements.items[i]) == sort)
            return e->model->elements.items[i];
    return model_element(e->model, e->store, sort, TERM_NONE);
}

/* NOLINTBEGIN(misc-no-recursion): `depth` bounds these. */
static term_t default_within(struct evaluator *e, term_t sort, unsigned depth);

static term_t default_construction(struct evaluator *e, term_t sort, unsigned depth)
{
    struct term_symbol datatype = *term_symbol(e->store, term_at(e->store, sort)->index[0]);
    g_auto(term_stack_t) fields = {0};
    for (uint32_t i = 0, symbol = datatype.constructor; i < datatype.constructors; i++) {
        uint32_t arity = term_symbol(e->store, symbol)->arity;
        for (fields.count = 0; fields.count < arity;) {
            term_t field_sort = sort_of_field(e->store, symbol + 1 + fields.count, sort);
            term_t field = default_within(e, field_sort, depth - 1);
            if (!field)
                break;
            term_push(&fields, field);
        }
        struct term shape = {.op = OP_CONSTRUCT, .sort = sort, .index[0] = symbol, .count = arity};
        if (fields.count == arity)
            return term_make(e->store, shape, fields.items);
        symbol += 1 + arity;
    }
    return TERM_NONE;
}

static term_t default_within(struct evaluator *e, term_t sort, unsigned depth)
{
    struct term_store *store = e->store;
    if (!depth || !evaluator_spend(e, 10))
        return TERM_NONE;
    switch (term_op(store, sort)) {
    case OP_SORT_BOOL:
        return TERM_FALSE;
    case OP_SORT_INT:
    case OP_SORT_BITS:
    case OP_SORT_FLOAT:
        return term_make_small(store, sort, 0);
    case OP_SORT_REAL:
        mpq_set_ui(e->q[0], 0, 1);
        return term_make_real(store, e->q[0]);
    case OP_SORT_STRING:
        return term_make_string(store, NULL, 0);
    case OP_SORT_ROUNDING:
        return term_make(store, (struct term){.op = OP_RNE, .sort = sort}, NULL);
    case OP_SORT_ARRAY: {
        term_t element = default_within(e, term_operand(store, sort, 1), depth - 1);
        struct term shape = {.op = OP_CONST_ARRAY, .sort = sort, .count = 1};
        return element ? term_make(store, shape, &element) : TERM_NONE;
    }
    case OP_SORT_DECLARED:
        return first_element(e, sort);
    case OP_SORT_DATATYPE:
        return default_construction(e, sort, depth);
    default:
        return TERM_NONE;
    }
}
/* NOLINTEND(misc-no-recursion) */

/* The least deep one, so that a recursive constructor is not followed far. */
term_t evaluator_default(struct evaluator *e, term_t sort)
{
    enum { MAX_DEPTH = 16 };
    term_t value = TERM_NONE;
    for (unsigned depth = 1; !value && depth <= MAX_DEPTH; depth++)
        value = default_within(e, sort, depth);
    return value;
}

static inline uint32_t stamp_for(const struct evaluator *e, term_t term)
{
    return term_at(e->store, term)->scope ? e->call : e->epoch;
}

static inline void push_frame(struct evaluator *e, struct evaluator_frame frame)
{
    if (G_UNLIKELY(e->depth == e->frame_room)) {
        e->frame_room += e->frame_room / 2 + 64;
        e->frames = g_renew(struct evaluator_frame, e->frames, e->frame_room);
        if (e->depth > MAX_RECURSION + e->memo_count)
            e->work = -1;
    }
    e->frames[e->depth++] = frame;
}

/* Pushes the term's value, or a frame that will. */
static inline void ask(struct evaluator *e, term_t term)
{
    const struct term *node = term_at(e->store, term);
    const struct evaluator_memo *memo = node->is_literal ? NULL : memo_of(e, term);
    if (!memo)
        term_push(&e->values, term);
    else if (node->op == OP_VARIABLE || memo->stamp == stamp_for(e, term))
        term_push(&e->values, memo->value);
    else
        push_frame(e, (struct evaluator_frame){term, .base = e->values.count});
}

static inline struct evaluator_frame *top(struct evaluator *e)
{
    return &e->frames[e->depth - 1];
}

static inline void finish(struct evaluator *e, term_t value)
{
    const struct evaluator_frame *frame = &e->frames[--e->depth];
    *memo_of(e, frame->term) = (struct evaluator_memo){stamp_for(e, frame->term), value};
    e->values.count = frame->base;
    term_push(&e->values, value);
}

static void continue_as(struct evaluator *e, term_t term)
{
    top(e)->step = RETURNING;
    ask(e, term);
}

static term_t call_of(struct evaluator *e, term_t lambda, term_t arguments)
{
    return term_make_list(e->store, (term_t[]){lambda, arguments}, 2);
}

static term_t in_table(const struct evaluator *e, term_t key)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(e->tables, GUINT_TO_POINTER(key)));
}

/* A model gives a function as a long chain of cases, which is walked only once. Returns the part
 * of the body that comes after those. */
static term_t tabulate(struct evaluator *e, term_t lambda)
{
    term_t rest = in_table(e, lambda);
    if (rest)
        return rest;
    rest = term_body(e->store, lambda);
    for (struct model_row row; model_read_row(e->store, lambda, rest, &row); rest = row.rest) {
        term_t call = call_of(e, lambda, row.arguments);
        if (!in_table(e, call))
            g_hash_table_insert(e->tables, GUINT_TO_POINTER(call), GUINT_TO_POINTER(row.value));
    }
    g_hash_table_insert(e->tables, GUINT_TO_POINTER(lambda), GUINT_TO_POINTER(rest));
    return rest;
}

/* Makes the value of the top frame that of a closed lambda for those arguments. */
static void call(struct evaluator *e, term_t lambda, const term_t *arguments, uint32_t count)
{
    term_t rest = tabulate(e, lambda), list = term_make_list(e->store, arguments, count);
    term_t key = call_of(e, lambda, list), listed = in_table(e, key);
    if (!evaluator_reserve(e, sizeof(struct term)) || listed ||
        memo_of(e, key)->stamp == e->epoch) {
        continue_as(e, listed ? listed : key);
        return;
    }
    top(e)->step = RETURNING;
    push_frame(e, (struct evaluator_frame){key, IN_FUNCTION, e->values.count, e->call});
    e->call = ++e->stamps;
    for (uint32_t i = 0; i < count; i++) {
        struct evaluator_memo *variable = memo_of(e, term_operand(e->store, lambda, i));
        term_push(&e->saved, variable->value);
        variable->value = term_operand(e->store, list, i);
    }
    ask(e, rest);
}

static void leave_function(struct evaluator *e)
{
    term_t lambda = term_operand(e->store, top(e)->term, 0);
    for (uint32_t i = term_at(e->store, lambda)->count - 1; i-- > 0;)
        memo_of(e, term_operand(e->store, lambda, i))->value = e->saved.items[--e->saved.count];
    e->call = top(e)->caller;
}

static term_t meaning_of(const struct evaluator *e, uint32_t symbol)
{
    const struct term_symbol *known = term_symbol(e->store, symbol);
    return known->kind == SYMBOL_DECLARED ? model_meaning(e->model, symbol) : known->body;
}

static void apply_symbol(struct evaluator *e, struct operation o)
{
    term_t meaning = meaning_of(e, o.index[0]);
    if (!meaning && term_symbol(e->store, o.index[0])->kind == SYMBOL_DECLARED) {
        term_t value = evaluator_default(e, o.sort);
        e->completed = true;
        finish(e, e->model->is_complete ? value : evaluator_guess(e, value));
    } else if (o.count && term_op(e->store, meaning) == OP_LAMBDA) {
        call(e, meaning, o.values, o.count);
    } else {
        continue_as(e, meaning);
    }
}

static void select_element(struct evaluator *e, term_t array, term_t index)
{
    const struct term_store *store = e->store;
    bool is_literal = term_at(store, index)->is_literal;
    size_t steps = 0;
    for (; term_op(store, array) == OP_STORE; array = term_operand(store, array, 0), steps++) {
        term_t stored = term_operand(store, array, 1);
        term_t same = is_literal ? term_bool(stored == index) : values_equal(e, stored, index);
        if (same != TERM_FALSE) {
            evaluator_spend(e, steps / 2);
            finish(e, same ? term_operand(store, array, 2) : TERM_NONE);
            return;
        }
    }
    evaluator_spend(e, steps / 2);
    if (term_op(store, array) == OP_LAMBDA)
        call(e, array, &index, 1);
    else
        finish(e, term_operand(store, array, 0));
}

static term_t take_field(struct evaluator *e, struct operation o)
{
    uint32_t constructor = term_symbol(e->store, o.index[0])->constructor;
    if (term_at(e->store, o.values[0])->index[0] != constructor)
        return evaluator_guess(e, evaluator_default(e, o.sort));
    return term_operand(e->store, o.values[0], o.index[0] - constructor - 1);
}

static term_t all_equal(struct evaluator *e, struct operation o)
{
    term_t result = TERM_TRUE;
    for (uint32_t i = 1; i < o.count && result != TERM_FALSE; i++) {
        term_t same = values_equal(e, o.values[i - 1], o.values[i]);
        result = same == TERM_TRUE ? result : same;
    }
    return result;
}

static term_t operate(struct evaluator *e, struct operation o)
{
    switch (o.op) {
    case OP_NOT:
    case OP_XOR: {
        bool odd = o.op == OP_NOT;
        for (uint32_t i = 0; i < o.count; i++)
            odd ^= o.values[i] == TERM_TRUE;
        return term_bool(odd);
    }
    case OP_EQUAL:
        return all_equal(e, o);
    case OP_DISTINCT:
        return values_distinct(e, o.values, o.count);
    case OP_FIELD:
        return take_field(e, o);
    case OP_TEST:
        return term_bool(term_at(e->store, o.values[0])->index[0] == o.index[0]);
    case OP_CONSTRUCT:
    case OP_STORE:
    case OP_CONST_ARRAY:
        return term_make(
            e->store,
            (struct term){
                .op = (uint16_t)o.op, .sort = o.sort, .index[0] = o.index[0], .count = o.count},
            o.values);
    default:
        return o.op >= OP_FP           ? evaluate_float(e, o)
               : o.op >= OP_RE_STRING  ? evaluate_regex(e, o)
               : o.op >= OP_STR_CONCAT ? evaluate_string(e, o)
               : o.op >= OP_CONCAT     ? evaluate_bits(e, o)
                                       : evaluate_arithmetic(e, o);
    }
}

/* The model's function for this operation, if that is a division by zero and there is one. */
static term_t choice_for_zero(const struct evaluator *e, struct operation o)
{
    mpq_t view;
    if (o.op < OP_DIVIDE || o.op > OP_REM || o.count != 2 || e->strict ||
        mpq_sgn(term_real(e->store, o.values[1], view)))
        return TERM_NONE;
    return e->model->by_zero[o.op - OP_DIVIDE];
}

static void step_operator(struct evaluator *e, struct evaluator_frame *frame,
                          const struct term *node)
{
    for (uint32_t depth = e->depth; e->depth == depth;) {
        if (frame->step && !e->values.items[e->values.count - 1]) {
            finish(e, TERM_NONE);
            return;
        }
        if (frame->step == node->count)
            break;
        ask(e, term_operand(e->store, frame->term, frame->step++));
        if (e->depth != depth)
            return;
    }
    struct operation o = {(enum term_op)node->op,
                          node->sort,
                          {node->index[0], node->index[1]},
                          e->values.items + frame->base,
                          node->count};
    term_t choice = choice_for_zero(e, o);
    evaluator_spend(e, o.count);
    if (o.op == OP_APPLY) {
        apply_symbol(e, o);
    } else if (o.op == OP_SELECT) {
        select_element(e, o.values[0], o.values[1]);
    } else if (choice) {
        e->guessed = true;
        call(e, choice, o.values, o.count);
    } else {
        finish(e, operate(e, o));
    }
}

/* `and`, `or` and `=>` stop at the first operand that settles them. */
static void step_connective(struct evaluator *e, struct evaluator_frame *frame,
                            const struct term *node)
{
    bool is_conjunction = node->op == OP_AND;
    if (frame->step) {
        term_t value = e->values.items[--e->values.count];
        bool is_premise = node->op == OP_IMPLIES && frame->step < node->count;
        if (value == term_bool(!is_conjunction && !is_premise)) {
            finish(e, term_bool(!is_conjunction));
            return;
        }
        frame->caller |= !value;
    }
    if (frame->step == node->count)
        finish(e, frame->caller ? TERM_NONE : term_bool(is_conjunction));
    else
        ask(e, term_operand(e->store, frame->term, frame->step++));
}

static void step_choice(struct evaluator *e, struct evaluator_frame *frame)
{
    if (!frame->step) {
        ask(e, term_operand(e->store, frame->term, frame->step++));
        return;
    }
    term_t condition = e->values.items[--e->values.count];
    continue_as(e, condition ? term_operand(e->store, frame->term, condition == TERM_TRUE ? 1 : 2)
                             : TERM_NONE);
}

/* A lambda that is no table stays as it is, and is called by `select`. */
static void step_lambda(struct evaluator *e, term_t lambda, term_t sort)
{
    const struct term *node = term_at(e->store, lambda);
    bool is_array = node->op == OP_LAMBDA && !node->scope && sort && node->sort == sort;
    term_t table = is_array ? model_array_of(e->store, lambda) : TERM_NONE;
    if (table)
        continue_as(e, table);
    else
        finish(e, is_array ? lambda : TERM_NONE);
}

static inline void step(struct evaluator *e)
{
    struct evaluator_frame *frame = top(e);
    if (frame->step >= IN_FUNCTION) {
        if (frame->step == IN_FUNCTION)
            leave_function(e);
        finish(e, e->values.items[e->values.count - 1]);
        return;
    }
    const struct term *node = term_at(e->store, frame->term);
    switch (node->op) {
    case OP_AND:
    case OP_OR:
    case OP_IMPLIES:
        step_connective(e, frame, node);
        break;
    case OP_ITE:
        step_choice(e, frame);
        break;
    case OP_PATTERNS:
        continue_as(e, term_operand(e->store, frame->term, 0));
        break;
    case OP_LAMBDA:
        step_lambda(e, frame->term, node->sort);
        break;
    case OP_AS_ARRAY:
        step_lambda(e, meaning_of(e, node->index[0]), node->sort);
        break;
    case OP_NONE:
    case OP_LIST:
    case OP_FORALL:
    case OP_EXISTS:
    case OP_OPAQUE:
        finish(e, TERM_NONE);
        break;
    default:
        step_operator(e, frame, node);
        break;
    }
}

term_t term_evaluate(struct evaluator *e, term_t term)
{
    enum { STEPS_BETWEEN_LOOKS = 1024 }; /* at the memory */
    e->depth = e->values.count = e->saved.count = 0;
    ask(e, term);
    for (unsigned steps = 1; e->depth; steps++) {
        if (steps % STEPS_BETWEEN_LOOKS == 0)
            evaluator_reserve(e, 1);
        if (!evaluator_spend(e, 1)) {
            /* Some memos now say "unknown" only for lack of work. */
            e->epoch = ++e->stamps;
            return TERM_NONE;
        }
        step(e);
    }
    return e->values.items[0];
}
