; unsat
(set-logic ALL)
(declare-const cost (Array RoundingMode Int))
(declare-const mode RoundingMode)
(assert (= 1 (select cost RNE) (select cost RNA) (select cost RTP) (select cost RTN) (select cost RTZ)))
(assert (= 2 (select cost mode)))
(check-sat)
