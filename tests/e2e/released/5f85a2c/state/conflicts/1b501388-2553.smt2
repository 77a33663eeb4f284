; prover: sat; z3: unsat
(set-logic QF_LRA)
(declare-const x Real)
(declare-const y Real)
(assert (> (+ x y) 0))
(declare-const odd Real)
(check-sat)
