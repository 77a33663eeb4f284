; sat
(set-logic ALL)
(declare-const p Bool)
(assert (= ((_ to_fp 8 24) RNE (ite p 1.999999999 1.9999999999)) ((_ to_fp 8 24) #x40000000)))
(check-sat)
