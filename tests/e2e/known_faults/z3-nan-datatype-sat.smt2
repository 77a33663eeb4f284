; unsat
(set-logic ALL)
(declare-datatypes ((B 0)) (((box (val Float32)))))
(declare-const a B)
(declare-const b B)
(assert (fp.isNaN (val a)))
(assert (fp.isNaN (val b)))
(assert (distinct a b))
(check-sat)
