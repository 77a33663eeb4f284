; sat
(set-logic QF_FP)
(declare-const x (_ FloatingPoint 3 5))
(assert (fp.isNormal x))
(assert (fp.isInfinite (fp.roundToIntegral RTP x)))
(check-sat)
