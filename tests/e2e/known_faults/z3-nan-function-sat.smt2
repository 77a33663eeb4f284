; unsat
(set-logic ALL)
(declare-const g Float32)
(declare-const f Float32)
(declare-fun h (Float32) Int)
(assert (fp.isNaN f))
(assert (fp.isNaN g))
(assert (distinct (h f) (h g)))
(check-sat)
