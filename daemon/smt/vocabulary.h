/* The sorts, operators and commands that vsel knows by name. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum smt_theory {
    SMT_CORE,
    SMT_QUANTIFIERS,
    SMT_ARRAYS,
    SMT_BITVECTORS,
    SMT_FLOATS,
    SMT_DATATYPES,
    SMT_STRINGS,
    SMT_STRING_NUMBERS, /* string operators that take or give an integer */
    SMT_REGEXES,
    SMT_ARITHMETIC, /* over integers or reals */
    SMT_INTEGERS,
    SMT_REALS,
    SMT_MIXED,     /* between integers and reals */
    SMT_EXTENSION, /* in no standard theory */
    SMT_THEORY_COUNT,
};

/* How a word shapes the list that it heads. */
enum smt_form {
    SMT_FORM_PLAIN,
    SMT_FORM_SORT,
    SMT_FORM_CONNECTIVE,
    SMT_FORM_SUM,
    SMT_FORM_PRODUCT,
    SMT_FORM_QUOTIENT,
    SMT_FORM_RANGE,
    SMT_FORM_REPETITION,
    SMT_FORM_FLOAT, /* of its sign, exponent and fraction */
    SMT_FORM_LET,
    SMT_FORM_BINDER,
    SMT_FORM_MATCH,
    SMT_FORM_ANNOTATION,
    SMT_FORM_INDEXED,
    SMT_FORM_QUALIFIED,
};

struct smt_word {
    const char *name;
    enum smt_theory theory;
    enum smt_form form;
};

enum { SMT_MAX_WORDS = 256 };

/* Word 0 stands for every symbol that is not in the table. */
extern const struct smt_word smt_words[];
extern const size_t smt_word_count;

enum smt_command_kind {
    SMT_ASSERT,
    SMT_DECLARE_FUN,
    SMT_DECLARE_CONST,
    SMT_DEFINE_FUN,
    SMT_SET_INFO,
    SMT_CHECK_SAT,
    SMT_CHECK_SAT_ASSUMING,
    SMT_PUSH,
    SMT_POP,
    SMT_SET_OPTION,
    SMT_SET_LOGIC,
    SMT_DECLARE_SORT,
    SMT_DEFINE_SORT,
    SMT_DECLARE_DATATYPE,
    SMT_DECLARE_DATATYPES,
    SMT_DEFINE_CONST,
    SMT_DEFINE_FUN_REC,
    SMT_DEFINE_FUNS_REC,
    SMT_RESET,
    SMT_RESET_ASSERTIONS,
    SMT_ECHO,
    SMT_EXIT,
    SMT_GET_VALUE,
    SMT_GET_MODEL,
    SMT_GET_ASSIGNMENT,
    SMT_GET_UNSAT_CORE,
    SMT_GET_UNSAT_ASSUMPTIONS,
    SMT_GET_PROOF,
    SMT_GET_ASSERTIONS,
    SMT_GET_INFO,
    SMT_GET_OPTION,
    SMT_OWN_COMMAND, /* any other: perhaps one solver's own */
    SMT_COMMAND_COUNT,
};

/* How a command is handled. */
enum smt_effect {
    SMT_STATE, /* changes the solver's state and has no reply */
    SMT_CHECK,
    SMT_QUERY, /* has a reply and changes nothing */
    SMT_LOCAL, /* answered by vsel; no solver sees it */
};

struct smt_command_info {
    const char *name;
    enum smt_effect effect;
    const char *needs_option; /* that must be on before the logic is set, or NULL */
    int follows;              /* the verdict after which it must succeed, or 0 */
};

extern const struct smt_command_info smt_commands[SMT_COMMAND_COUNT];

enum smt_command_kind smt_command_find(const char *name, size_t length);
