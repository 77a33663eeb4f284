#include "online/known_answers.h"

#define SCRIPT(verdict, logic, commands)                                                           \
    {                                                                                              \
        KIND_SMT, VERDICT_##verdict, "(set-logic " logic ")\n" commands "\n(check-sat)\n"          \
    }
#define PROGRAM(verdict, body)                                                                     \
    {                                                                                              \
        KIND_C, VERDICT_##verdict,                                                                 \
            "void reach_error(void);\nunsigned __VERIFIER_nondet_uint(void);\nint main(void)\n{\n" \
            "unsigned x = __VERIFIER_nondet_uint();\n" body "\nreturn 0;\n}\n"                     \
    }

#define INTS "(declare-const x Int)(declare-const y Int)\n"
#define REALS "(declare-const x Real)(declare-const y Real)\n"
#define BYTES "(declare-const x (_ BitVec 8))(declare-const y (_ BitVec 8))\n"
#define MEMORY BYTES "(declare-const m (Array (_ BitVec 8) (_ BitVec 8)))\n"
#define FUNCTION "(declare-sort U 0)(declare-fun f (U) U)(declare-const a U)\n"
#define FLOAT "(declare-const x Float32)\n"
#define WORD "(declare-const s String)\n"

/* In pairs that differ little, so that a solver must read them to tell them apart. */
const struct known known_inputs[] = {
    SCRIPT(SAT, "QF_UF", FUNCTION "(assert (= (f (f a)) a))(assert (distinct (f a) a))"),
    SCRIPT(UNSAT, "QF_UF", FUNCTION "(assert (= (f a) a))(assert (distinct (f (f a)) a))"),
    SCRIPT(SAT, "QF_LIA", INTS "(assert (= (+ (* 6 x) (* 9 y)) 21))"),
    SCRIPT(UNSAT, "QF_LIA", INTS "(assert (= (+ (* 6 x) (* 9 y)) 22))"),
    SCRIPT(SAT, "QF_LRA", REALS "(assert (< x y))(assert (< y (+ x 0.001)))"),
    SCRIPT(UNSAT, "QF_LRA", REALS "(assert (< x y))(assert (<= (* 3 y) (* 3 x)))"),
    SCRIPT(SAT, "QF_NIA", INTS "(assert (= (* x y) 6))(assert (< 1 x y))"),
    SCRIPT(UNSAT, "QF_NIA", INTS "(assert (= (* x y) 7))(assert (< 1 x y 7))"),
    SCRIPT(SAT, "QF_NRA", REALS "(assert (< (+ (* x x) (* y y)) 1))"),
    SCRIPT(UNSAT, "QF_NRA", REALS "(assert (< (+ (* x x) (* y y)) 0))"),
    SCRIPT(SAT, "QF_BV", BYTES "(assert (bvult (bvadd x y) x))"),
    SCRIPT(UNSAT, "QF_BV", BYTES "(assert (bvult (bvor x y) x))"),
    SCRIPT(SAT, "QF_ABV", MEMORY "(assert (distinct (select (store m x y) y) y))"),
    SCRIPT(UNSAT, "QF_ABV", MEMORY "(assert (distinct (select (store m x y) x) y))"),
    SCRIPT(SAT, "QF_FP", FLOAT "(assert (not (fp.eq x x)))"),
    SCRIPT(UNSAT, "QF_FP", FLOAT "(assert (fp.lt (fp.abs x) x))"),
    SCRIPT(SAT, "QF_SLIA", WORD "(assert (= (str.len (str.++ s s)) 4))"),
    SCRIPT(UNSAT, "QF_SLIA", WORD "(assert (= (str.len (str.++ s s)) 5))"),
    SCRIPT(SAT, "LIA", INTS "(assert (forall ((z Int)) (or (<= z x) (>= z y))))"),
    SCRIPT(UNSAT, "LIA", INTS "(assert (forall ((z Int)) (and (<= z x) (>= z y))))"),
    PROGRAM(FALSE, "if (x + 1 == 0) reach_error();"),
    PROGRAM(TRUE, "if (x % 8 > 7) reach_error();"),
    {0},
};
