; sat
(set-logic ALL)
(assert (= ((as const (Array RoundingMode Int)) 1) (store (store (store (store (store ((as const (Array RoundingMode Int)) 0) RNE 1) RNA 1) RTP 1) RTN 1) RTZ 1)))
(check-sat)
