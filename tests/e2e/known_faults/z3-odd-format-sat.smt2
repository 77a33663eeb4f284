; unsat
(set-logic ALL)
(declare-const d Float64)
(assert (fp.lt (fp.abs d) ((_ to_fp 11 53) RNE 1.0)))
(assert (fp.isInfinite ((_ to_fp 9 53) RNE d)))
(check-sat)
