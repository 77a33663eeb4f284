; sat
(set-logic ALL)
(declare-const x Float32)
(assert (fp.lt (_ +zero 8 24) x (fp #b0 #x7e #b00000000000000000000000)))
(assert (< (fp.to_real x) 0.5))
(check-sat)
