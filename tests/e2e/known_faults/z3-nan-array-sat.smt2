; unsat
(set-logic ALL)
(declare-const g Float32)
(declare-const f Float32)
(declare-const a (Array Float32 Int))
(assert (fp.isNaN f))
(assert (fp.isNaN g))
(assert (distinct (select a f) (select a g)))
(check-sat)
