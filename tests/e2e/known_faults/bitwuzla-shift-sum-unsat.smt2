; sat
(set-logic QF_BV)
(declare-const n (_ BitVec 8))
(assert (= (bvadd (bvshl (bvshl #x03 n) n) (bvshl #x03 n)) #x12))
(check-sat)
