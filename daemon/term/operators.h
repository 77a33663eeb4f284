/* Every kind of node in a term graph: sorts, literals, binders and the operators of SMT-LIB. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Each row has the name, the number of indices, the sorts of the operands and that of the result.
 * A sort is a letter:
 *
 *     b Bool    i Int    r Real    s String    g RegLan    m RoundingMode
 *     n a number, v a bit-vector, f a float, a anything: one sort for all such operands
 *
 * A star lets the letter before it occur any number of times. The result `=` is the shared sort,
 * and term/typing.c works out a `?`. The operators of a theory stand together. */
/* clang-format off */
#define TERM_OPERATORS(X) \
    X(TRUE, "true", 0, "", 'b') \
    X(FALSE, "false", 0, "", 'b') \
    X(NOT, "not", 0, "b", 'b') \
    X(AND, "and", 0, "b*", 'b') \
    X(OR, "or", 0, "b*", 'b') \
    X(IMPLIES, "=>", 0, "bbb*", 'b') \
    X(XOR, "xor", 0, "bbb*", 'b') \
    X(EQUAL, "=", 0, "aaa*", 'b') \
    X(DISTINCT, "distinct", 0, "aa*", 'b') \
    X(ITE, "ite", 0, "baa", '=') \
    X(SELECT, "select", 0, "?", '?') \
    X(STORE, "store", 0, "?", '?') \
    X(CONST_ARRAY, "const", 0, "?", '?') \
    \
    X(ADD, "+", 0, "nn*", '=') \
    X(SUBTRACT, "-", 0, "nn*", '=') \
    X(MULTIPLY, "*", 0, "nn*", '=') \
    X(DIVIDE, "/", 0, "rrr*", 'r') \
    X(DIV, "div", 0, "iii*", 'i') \
    X(MOD, "mod", 0, "ii", 'i') \
    X(REM, "rem", 0, "ii", 'i') \
    X(ABS, "abs", 0, "n", '=') \
    X(DIVISIBLE, "divisible", 1, "i", 'b') \
    X(TO_REAL, "to_real", 0, "n", 'r') \
    X(TO_INT, "to_int", 0, "r", 'i') \
    X(IS_INT, "is_int", 0, "r", 'b') \
    X(LESS, "<", 0, "nnn*", 'b') \
    X(AT_MOST, "<=", 0, "nnn*", 'b') \
    X(GREATER, ">", 0, "nnn*", 'b') \
    X(AT_LEAST, ">=", 0, "nnn*", 'b') \
    \
    X(CONCAT, "concat", 0, "?", '?') \
    X(EXTRACT, "extract", 2, "v", '?') \
    X(REPEAT, "repeat", 1, "v", '?') \
    X(ZERO_EXTEND, "zero_extend", 1, "v", '?') \
    X(SIGN_EXTEND, "sign_extend", 1, "v", '?') \
    X(ROTATE_LEFT, "rotate_left", 1, "v", '=') \
    X(ROTATE_RIGHT, "rotate_right", 1, "v", '=') \
    X(BV_NOT, "bvnot", 0, "v", '=') \
    X(BV_NEG, "bvneg", 0, "v", '=') \
    X(BV_REDOR, "bvredor", 0, "v", '?') \
    X(BV_REDAND, "bvredand", 0, "v", '?') \
    X(BV_NEGO, "bvnego", 0, "v", 'b') \
    X(UBV_TO_INT, "bv2nat", 0, "v", 'i') \
    X(SBV_TO_INT, "sbv_to_int", 0, "v", 'i') \
    X(INT_TO_BV, "int2bv", 1, "i", '?') \
    X(BV_AND, "bvand", 0, "vv*", '=') \
    X(BV_OR, "bvor", 0, "vv*", '=') \
    X(BV_XOR, "bvxor", 0, "vv*", '=') \
    X(BV_NAND, "bvnand", 0, "vv", '=') \
    X(BV_NOR, "bvnor", 0, "vv", '=') \
    X(BV_XNOR, "bvxnor", 0, "vv", '=') \
    X(BV_COMP, "bvcomp", 0, "vv", '?') \
    X(BV_ADD, "bvadd", 0, "vv*", '=') \
    X(BV_SUB, "bvsub", 0, "vvv*", '=') \
    X(BV_MUL, "bvmul", 0, "vv*", '=') \
    X(BV_UDIV, "bvudiv", 0, "vv", '=') \
    X(BV_UREM, "bvurem", 0, "vv", '=') \
    X(BV_SHL, "bvshl", 0, "vv", '=') \
    X(BV_LSHR, "bvlshr", 0, "vv", '=') \
    X(BV_ULT, "bvult", 0, "vv", 'b') \
    X(BV_ULE, "bvule", 0, "vv", 'b') \
    X(BV_UGT, "bvugt", 0, "vv", 'b') \
    X(BV_UGE, "bvuge", 0, "vv", 'b') \
    X(BV_UADDO, "bvuaddo", 0, "vv", 'b') \
    X(BV_USUBO, "bvusubo", 0, "vv", 'b') \
    X(BV_UMULO, "bvumulo", 0, "vv", 'b') \
    X(BV_ASHR, "bvashr", 0, "vv", '=') \
    X(BV_SDIV, "bvsdiv", 0, "vv", '=') \
    X(BV_SREM, "bvsrem", 0, "vv", '=') \
    X(BV_SMOD, "bvsmod", 0, "vv", '=') \
    X(BV_SLT, "bvslt", 0, "vv", 'b') \
    X(BV_SLE, "bvsle", 0, "vv", 'b') \
    X(BV_SGT, "bvsgt", 0, "vv", 'b') \
    X(BV_SGE, "bvsge", 0, "vv", 'b') \
    X(BV_SADDO, "bvsaddo", 0, "vv", 'b') \
    X(BV_SSUBO, "bvssubo", 0, "vv", 'b') \
    X(BV_SMULO, "bvsmulo", 0, "vv", 'b') \
    X(BV_SDIVO, "bvsdivo", 0, "vv", 'b') \
    \
    X(STR_CONCAT, "str.++", 0, "ss*", 's') \
    X(STR_LEN, "str.len", 0, "s", 'i') \
    X(STR_LESS, "str.<", 0, "ss", 'b') \
    X(STR_AT_MOST, "str.<=", 0, "ss", 'b') \
    X(STR_AT, "str.at", 0, "si", 's') \
    X(STR_SUBSTR, "str.substr", 0, "sii", 's') \
    X(STR_PREFIXOF, "str.prefixof", 0, "ss", 'b') \
    X(STR_SUFFIXOF, "str.suffixof", 0, "ss", 'b') \
    X(STR_CONTAINS, "str.contains", 0, "ss", 'b') \
    X(STR_INDEXOF, "str.indexof", 0, "ssi", 'i') \
    X(STR_REPLACE, "str.replace", 0, "sss", 's') \
    X(STR_REPLACE_ALL, "str.replace_all", 0, "sss", 's') \
    X(STR_REPLACE_RE, "str.replace_re", 0, "sgs", 's') \
    X(STR_REPLACE_RE_ALL, "str.replace_re_all", 0, "sgs", 's') \
    X(STR_IS_DIGIT, "str.is_digit", 0, "s", 'b') \
    X(STR_TO_CODE, "str.to_code", 0, "s", 'i') \
    X(STR_FROM_CODE, "str.from_code", 0, "i", 's') \
    X(STR_TO_INT, "str.to_int", 0, "s", 'i') \
    X(STR_FROM_INT, "str.from_int", 0, "i", 's') \
    X(STR_POWER, "str.power", 0, "si", 's') \
    X(STR_IN_RE, "str.in_re", 0, "sg", 'b') \
    \
    X(RE_STRING, "str.to_re", 0, "s", 'g') \
    X(RE_NONE, "re.none", 0, "", 'g') \
    X(RE_ALL, "re.all", 0, "", 'g') \
    X(RE_ALLCHAR, "re.allchar", 0, "", 'g') \
    X(RE_RANGE, "re.range", 0, "ss", 'g') \
    X(RE_CONCAT, "re.++", 0, "gg*", 'g') \
    X(RE_UNION, "re.union", 0, "gg*", 'g') \
    X(RE_INTER, "re.inter", 0, "gg*", 'g') \
    X(RE_DIFF, "re.diff", 0, "ggg*", 'g') \
    X(RE_COMP, "re.comp", 0, "g", 'g') \
    X(RE_STAR, "re.*", 0, "g", 'g') \
    X(RE_PLUS, "re.+", 0, "g", 'g') \
    X(RE_OPT, "re.opt", 0, "g", 'g') \
    X(RE_POWER, "re.^", 1, "g", 'g') \
    X(RE_LOOP, "re.loop", 2, "g", 'g') \
    \
    X(RNE, "RNE", 0, "", 'm') \
    X(RNA, "RNA", 0, "", 'm') \
    X(RTP, "RTP", 0, "", 'm') \
    X(RTN, "RTN", 0, "", 'm') \
    X(RTZ, "RTZ", 0, "", 'm') \
    X(FP, "fp", 0, "?", '?') \
    X(FP_PLUS_ZERO, "+zero", 2, "", '?') \
    X(FP_MINUS_ZERO, "-zero", 2, "", '?') \
    X(FP_PLUS_INFINITY, "+oo", 2, "", '?') \
    X(FP_MINUS_INFINITY, "-oo", 2, "", '?') \
    X(FP_NAN, "NaN", 2, "", '?') \
    X(FP_ABS, "fp.abs", 0, "f", '=') \
    X(FP_NEG, "fp.neg", 0, "f", '=') \
    X(FP_ADD, "fp.add", 0, "mff", '=') \
    X(FP_SUB, "fp.sub", 0, "mff", '=') \
    X(FP_MUL, "fp.mul", 0, "mff", '=') \
    X(FP_DIV, "fp.div", 0, "mff", '=') \
    X(FP_FMA, "fp.fma", 0, "mfff", '=') \
    X(FP_SQRT, "fp.sqrt", 0, "mf", '=') \
    X(FP_REM, "fp.rem", 0, "ff", '=') \
    X(FP_ROUND, "fp.roundToIntegral", 0, "mf", '=') \
    X(FP_MIN, "fp.min", 0, "ff", '=') \
    X(FP_MAX, "fp.max", 0, "ff", '=') \
    X(TO_FP, "to_fp", 2, "?", '?') \
    X(TO_FP_UNSIGNED, "to_fp_unsigned", 2, "mv", '?') \
    X(FP_TO_UBV, "fp.to_ubv", 1, "mf", '?') \
    X(FP_TO_SBV, "fp.to_sbv", 1, "mf", '?') \
    X(FP_TO_REAL, "fp.to_real", 0, "f", 'r') \
    X(FP_LESS, "fp.lt", 0, "fff*", 'b') \
    X(FP_AT_MOST, "fp.leq", 0, "fff*", 'b') \
    X(FP_GREATER, "fp.gt", 0, "fff*", 'b') \
    X(FP_AT_LEAST, "fp.geq", 0, "fff*", 'b') \
    X(FP_EQUAL, "fp.eq", 0, "fff*", 'b') \
    X(FP_IS_NORMAL, "fp.isNormal", 0, "f", 'b') \
    X(FP_IS_SUBNORMAL, "fp.isSubnormal", 0, "f", 'b') \
    X(FP_IS_ZERO, "fp.isZero", 0, "f", 'b') \
    X(FP_IS_INFINITE, "fp.isInfinite", 0, "f", 'b') \
    X(FP_IS_NAN, "fp.isNaN", 0, "f", 'b') \
    X(FP_IS_NEGATIVE, "fp.isNegative", 0, "f", 'b') \
    X(FP_IS_POSITIVE, "fp.isPositive", 0, "f", 'b')
/* clang-format on */

/* The comments say what a node's two indices and its operands hold. */
enum term_op {
    OP_NONE,
    OP_TEXT, /* bytes, such as a name */
    OP_LIST, /* any nodes */

    /* The second index of a sort with operands is its size, written out. */
    OP_SORT_BOOL,
    OP_SORT_INT,
    OP_SORT_REAL,
    OP_SORT_STRING,
    OP_SORT_REGEX,
    OP_SORT_ROUNDING,
    OP_SORT_BITS,      /* the width */
    OP_SORT_FLOAT,     /* the widths of the exponent and the significand */
    OP_SORT_ARRAY,     /* over the index and the element */
    OP_SORT_DECLARED,  /* its symbol, over its parameters */
    OP_SORT_DATATYPE,  /* the same */
    OP_SORT_OPAQUE,    /* its identifier's text, over its parameters */
    OP_SORT_PARAMETER, /* its position among those of a datatype or a sort's definition */

    OP_NUMBER,  /* an integer, a bit-vector, or the bits of a float */
    OP_RATIO,   /* a real, over two integers in lowest terms */
    OP_STRING,  /* code points */
    OP_ELEMENT, /* of a declared sort; the text by which a solver calls it */

    OP_VARIABLE, /* its own id, so that it has only one binder; and its name's text */
    OP_FORALL,   /* these three are over their variables, and then their body */
    OP_EXISTS,
    OP_LAMBDA,
    OP_PATTERNS, /* over a quantifier's body, and then a list for each pattern */

    OP_APPLY, /* these have a symbol: a declared or defined function or constant */
    OP_CONSTRUCT,
    OP_FIELD,
    OP_TEST,
    OP_AS_ARRAY,
    OP_OPAQUE, /* what vsel does not understand: its identifier's text, over its operands */

#define X(op, name, indices, operands, result) OP_##op,
    TERM_OPERATORS(X)
#undef X
    /* Not a node. */
    OP_COUNT,
};

struct term_operator {
    const char *name; /* NULL before OP_TRUE */
    const char *operands;
    uint8_t indices;
    char result;
};

extern const struct term_operator term_operators[OP_COUNT];

/* Other names that solvers accept. Ended by a NULL name. */
extern const struct term_synonym {
    const char *name;
    enum term_op op;
} term_synonyms[];
