; sat
(set-logic ALL)
(declare-const r Real)
(assert (< (- 1.00000001) r (- 1.0)))
(assert (= ((_ to_fp 8 24) RTZ r) ((_ to_fp 8 24) #xbf800000)))
(check-sat)
