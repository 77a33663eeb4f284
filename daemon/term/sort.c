#include "term/sort.h"

term_t sort_bits(struct term_store *store, uint64_t width)
{
    if (!width || width > SORT_MAX_BITS)
        return TERM_NONE;
    return term_make(store, (struct term){.op = OP_SORT_BITS, .index[0] = (uint32_t)width}, NULL);
}

term_t sort_float(struct term_store *store, uint32_t exponent, uint32_t significand)
{
    if (exponent < 2 || exponent > SORT_MAX_EXPONENT_BITS || significand < 2 ||
        significand > 1 << SORT_MAX_EXPONENT_BITS)
        return TERM_NONE;
    return term_make(store, (struct term){.op = OP_SORT_FLOAT, .index = {exponent, significand}},
                     NULL);
}

term_t sort_parameter(struct term_store *store, uint32_t position)
{
    return term_make(store, (struct term){.op = OP_SORT_PARAMETER, .index[0] = position}, NULL);
}

term_t sort_array(struct term_store *store, term_t index, term_t element)
{
    return sort_make(store, OP_SORT_ARRAY, 0, (term_t[]){index, element}, 2);
}

term_t sort_make(struct term_store *store, enum term_op op, uint32_t name, const term_t *parameters,
                 uint32_t count)
{
    uint32_t size = 1;
    for (uint32_t i = 0; i < count; i++) {
        const struct term *parameter = term_at(store, parameters[i]);
        size += parameter->count ? parameter->index[1] : 1;
        if (!parameters[i] || size > SORT_MAX_SIZE || count > SORT_MAX_PARAMETERS)
            return TERM_NONE;
    }
    return term_make(store,
                     (struct term){.op = (uint16_t)op, .index = {name, size}, .count = count},
                     parameters);
}

/* NOLINTBEGIN(misc-no-recursion): SORT_MAX_SIZE bounds these. */
term_t sort_instantiate(struct term_store *store, term_t pattern,
                        const term_t arguments[SORT_MAX_PARAMETERS])
{
    struct term node = *term_at(store, pattern);
    if (node.op == OP_SORT_PARAMETER)
        return arguments[node.index[0]];
    if (!node.count)
        return pattern;
    term_t parameters[SORT_MAX_PARAMETERS];
    for (uint32_t i = 0; i < node.count; i++)
        parameters[i] = sort_instantiate(store, term_operand(store, pattern, i), arguments);
    return sort_make(store, (enum term_op)node.op, node.index[0], parameters, node.count);
}

void sort_infer(const struct term_store *store, term_t pattern, term_t sort,
                term_t arguments[SORT_MAX_PARAMETERS])
{
    const struct term *node = term_at(store, pattern);
    if (node->op == OP_SORT_PARAMETER && !arguments[node->index[0]])
        arguments[node->index[0]] = sort;
    for (uint32_t i = 0; node->count == term_at(store, sort)->count && i < node->count; i++)
        sort_infer(store, term_operand(store, pattern, i), term_operand(store, sort, i), arguments);
}
/* NOLINTEND(misc-no-recursion) */

term_t sort_of_field(struct term_store *store, uint32_t field, term_t datatype)
{
    term_t arguments[SORT_MAX_PARAMETERS] = {0};
    for (uint32_t i = 0; i < term_at(store, datatype)->count; i++)
        arguments[i] = term_operand(store, datatype, i);
    return sort_instantiate(store, term_symbol(store, field)->sort, arguments);
}
