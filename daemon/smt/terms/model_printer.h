/* Prints a model that has been checked: as the reply to get-value or get-model, or as a script for
 * a second solver. The replies are in SMT-LIB's own syntax, for smt/format.h to lay out. */
#pragma once

#include "smt/terms/checker.h"

struct model_reply {
    GString *text;
    bool has_elements; /* of declared sorts */
    bool has_functions, has_arrays;
    bool names_elements; /* the question names one */
    bool guessed;        /* the solver might give other values for what its model left open */
};

/* Answers the state's command from the model of the checker's last run. `in_solvers_names` keeps
 * the names that its solver gave to elements. Returns false if some value cannot be told. */
bool model_print_reply(struct model_checker *checker, const struct smt_state *state,
                       bool in_solvers_names, struct model_reply *reply);

/* A reply from the solver whose model that is, with the caller's names for the elements. To be
 * freed. */
char *model_rename_elements(struct model_checker *checker, const struct smt_state *state,
                            const char *reply);

/* A script that is satisfiable if the model of the last run is right: the live commands and
 * `check`, with each declaration that the model has a plain value for turned into a definition.
 * NULL if that is longer than `max_bytes`. */
GString *model_print_script(struct model_checker *checker, const struct smt_state *state,
                            const struct smt_command *check, size_t max_bytes);

/* The checker's model of those symbols, as definitions in which each is called by its index,
 * from 1. NULL if some value cannot be told. To be freed. */
char *model_to_canonical(struct model_checker *checker, const struct term_stack *symbols);

/* Such a model with the names of those symbols. To be freed. */
char *model_from_canonical(const struct model_checker *checker, const struct term_stack *symbols,
                           const char *model);
