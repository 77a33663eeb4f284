; unsat
(set-logic ALL)
(declare-const r Real)
(assert (= (sqrt r) (- 2.0)))
(assert (> r 1.0))
(check-sat)
