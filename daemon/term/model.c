#include "term/model.h"

#include "term/sort.h"

void model_init(struct model *model)
{
    *model = (struct model){.meanings = g_array_new(FALSE, TRUE, sizeof(term_t))};
}

void model_done(struct model *model)
{
    g_array_unref(model->meanings);
    term_stack_done(&model->elements);
}

void model_clear(struct model *model)
{
    model->elements.count = 0;
    *model = (struct model){g_array_set_size(model->meanings, 0), .elements = model->elements};
}

term_t model_meaning(const struct model *model, uint32_t symbol)
{
    return symbol < model->meanings->len ? g_array_index(model->meanings, term_t, symbol)
                                         : TERM_NONE;
}

void model_set_meaning(struct model *model, uint32_t symbol, term_t meaning)
{
    if (symbol >= model->meanings->len)
        g_array_set_size(model->meanings, symbol + 1);
    g_array_index(model->meanings, term_t, symbol) = meaning;
}

term_t model_element(struct model *model, struct term_store *store, term_t sort, term_t name)
{
    term_t next = store->count;
    term_t element =
        term_make(store, (struct term){.op = OP_ELEMENT, .sort = sort, .index[0] = name}, NULL);
    if (element == next)
        term_push(&model->elements, element);
    return element;
}

void model_make_parameters(struct term_store *store, term_t domain, struct term_stack *variables)
{
    for (uint32_t i = 0; i < term_at(store, domain)->count; i++)
        term_push(variables, term_make_variable(store, TERM_NONE, term_operand(store, domain, i),
                                                i ? variables->items[0] : TERM_NONE));
}

term_t model_make_lambda(struct term_store *store, struct term_stack *variables, term_t sort,
                         term_t body)
{
    struct term shape = {.op = OP_LAMBDA, .count = variables->count + 1};
    if (variables->count == 1)
        shape.sort = sort_array(store, term_sort(store, variables->items[0]), sort);
    term_push(variables, body);
    return term_make(store, shape, variables->items);
}

/* The literal that `condition` holds the variable to, or none. */
static term_t literal_for(const struct term_store *store, term_t variable, term_t condition)
{
    enum term_op op = term_op(store, condition);
    if (condition == variable)
        return TERM_TRUE;
    if (op == OP_NOT && term_operand(store, condition, 0) == variable)
        return TERM_FALSE;
    if (op != OP_EQUAL || term_at(store, condition)->count != 2)
        return TERM_NONE;
    term_t left = term_operand(store, condition, 0), right = term_operand(store, condition, 1);
    term_t other = left == variable ? right : right == variable ? left : TERM_NONE;
    return term_at(store, other)->is_literal ? other : TERM_NONE;
}

bool model_read_row(struct term_store *store, term_t lambda, term_t body, struct model_row *row)
{
    if (term_op(store, body) != OP_ITE)
        return false;
    uint32_t arity = term_at(store, lambda)->count - 1;
    term_t condition = term_operand(store, body, 0);
    *row = (struct model_row){.value = term_operand(store, body, 1),
                              .rest = term_operand(store, body, 2)};
    if (term_at(store, row->value)->scope ||
        (arity > 1 &&
         (term_op(store, condition) != OP_AND || term_at(store, condition)->count != arity)))
        return false;
    g_autofree term_t *arguments = g_new(term_t, arity);
    for (uint32_t i = 0; i < arity; i++) {
        arguments[i] = literal_for(store, term_operand(store, lambda, i),
                                   arity > 1 ? term_operand(store, condition, i) : condition);
        if (!arguments[i])
            return false;
    }
    row->arguments = term_make_list(store, arguments, arity);
    return true;
}

term_t model_array_of(struct term_store *store, term_t lambda)
{
    term_t sort = term_sort(store, lambda), rest = term_body(store, lambda);
    if (term_op(store, sort) != OP_SORT_ARRAY)
        return TERM_NONE;
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct model_row));
    for (struct model_row row; model_read_row(store, lambda, rest, &row); rest = row.rest)
        g_array_append_val(rows, row);
    if (term_at(store, rest)->scope)
        return TERM_NONE;
    term_t array =
        term_make(store, (struct term){.op = OP_CONST_ARRAY, .sort = sort, .count = 1}, &rest);
    for (guint i = rows->len; i-- > 0;) {
        struct model_row row = g_array_index(rows, struct model_row, i);
        array = term_make(store, (struct term){.op = OP_STORE, .sort = sort, .count = 3},
                          (term_t[]){array, term_operand(store, row.arguments, 0), row.value});
    }
    return array;
}
