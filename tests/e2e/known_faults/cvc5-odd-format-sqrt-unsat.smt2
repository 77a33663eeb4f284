; sat
(set-logic QF_FP)
(assert (= (fp.sqrt RTP (fp #b0 #b0000 #b00000001110)) (fp #b0 #b0000 #b10101001011)))
(check-sat)
