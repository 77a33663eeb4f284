; unsat
(set-logic ALL)
(declare-datatype Box ((box (mode RoundingMode))))
(declare-const b Box)
(assert (distinct b (box RNE) (box RNA) (box RTP) (box RTN) (box RTZ)))
(check-sat)
