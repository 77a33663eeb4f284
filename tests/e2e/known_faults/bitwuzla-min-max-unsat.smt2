; sat
(set-logic ALL)
(declare-const g Float32)
(declare-const f Float32)
(assert (fp.isZero f))
(assert (= g (fp.neg f)))
(assert (= (fp.min f g) (fp.min g f) (fp.max f g) (fp.max g f)))
(check-sat)
