; unsat
(set-logic ALL)
(declare-const f Float32)
(assert (forall ((u Float32)) (not (fp.isNegative (fp.min u f)))))
(check-sat)
