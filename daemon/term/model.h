/* A model: what the declared symbols stand for. Its terms are nodes of the script's store. */
#pragma once

#include "term/store.h"

/* The operators whose result for a divisor of zero is the model's choice. */
enum model_division { MODEL_DIVIDE, MODEL_DIV, MODEL_MOD, MODEL_REM, MODEL_DIVISIONS };

struct model {
    GArray *meanings; /* of term_t, by symbol: a closed term, or a lambda; none if it is left out */
    term_t by_zero[MODEL_DIVISIONS]; /* lambdas of both operands, or none */
    struct term_stack elements;      /* of the declared sorts, each once */
    /* The solver has listed all that matters, so a symbol that is left out may have any value. */
    bool is_complete;
};

/* One row of a function's table: (ite (and (= x 1) (= y 2)) VALUE REST). */
struct model_row {
    term_t arguments; /* a list of literals */
    term_t value;     /* a closed term */
    term_t rest;
};

void model_init(struct model *model);
void model_done(struct model *model);
void model_clear(struct model *model);

term_t model_meaning(const struct model *model, uint32_t symbol);
void model_set_meaning(struct model *model, uint32_t symbol, term_t meaning);

/* The element of that declared sort that a solver calls by the text `name`. */
term_t model_element(struct model *model, struct term_store *store, term_t sort, term_t name);

/* Fills an empty stack with new variables for a function's arguments. */
void model_make_parameters(struct term_store *store, term_t domain, struct term_stack *variables);

/* The lambda over those. `sort` is that of its result. */
term_t model_make_lambda(struct term_store *store, struct term_stack *variables, term_t sort,
                         term_t body);

/* Whether `body`, a part of the lambda's, begins with a row. */
bool model_read_row(struct term_store *store, term_t lambda, term_t body, struct model_row *row);

/* A lambda of one variable as stores over a constant array, or none unless it is a table. */
term_t model_array_of(struct term_store *store, term_t lambda);
