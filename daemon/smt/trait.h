/* Traits are facts about a script that tell whether a solver's known fault can show. They are finer
 * than counts of operators, so fewer verdicts need to be distrusted. A trait that may be present is
 * reported as present. */
#pragma once

enum smt_trait {
    SMT_TRAIT_MULTILINE = 1 << 0,        /* a string or quoted symbol with a line break */
    SMT_TRAIT_HIGH_ESCAPE = 1 << 1,      /* \u{30000} or above, which is no escape */
    SMT_TRAIT_ESCAPED_BAR = 1 << 2,      /* a quoted symbol that ends with a backslash */
    SMT_TRAIT_SEVERAL_RANGES = 1 << 3,   /* two re.range terms that are not spelled alike */
    SMT_TRAIT_ZERO_REPETITION = 1 << 4,  /* re.loop or re.^ with an upper bound of 0 */
    SMT_TRAIT_MUTUAL_DATATYPES = 1 << 5, /* several datatypes declared at once */
    SMT_TRAIT_ODD_FLOAT = 1 << 6,        /* a format other than Float16, 32, 64 and 128 */
    SMT_TRAIT_SMALL_CONST_ARRAYS = 1
                                   << 7, /* constant arrays of one sort that may have few indices */
    SMT_TRAIT_INCREMENTAL = 1 << 8,      /* a solver must be ready for scopes and further checks */
    SMT_TRAIT_OPEN_CONST_ARRAYS = 1 << 10, /* constant arrays of one sort with a declared index */
    SMT_TRAIT_OPEN_LOGIC = 1 << 11,        /* no logic is set, or ALL */
};
