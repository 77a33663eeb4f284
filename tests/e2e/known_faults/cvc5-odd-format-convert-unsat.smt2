; sat
(set-logic QF_FP)
(assert (= ((_ to_fp 5 11) RTP (fp #b0 #b10000001 #b0000001)) (fp #b0 #b10001 #b0000001000)))
(check-sat)
