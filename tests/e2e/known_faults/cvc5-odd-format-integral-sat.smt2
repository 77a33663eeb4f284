; unsat
(set-logic QF_FP)
(declare-const x (_ FloatingPoint 3 5))
(assert (= x (fp #b0 #b110 #b1111)))
(assert (not (fp.isInfinite (fp.roundToIntegral RTP x))))
(check-sat)
