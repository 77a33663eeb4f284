; sat
(set-logic QF_BV)
(declare-const b (_ BitVec 3))
(assert (distinct #b000 (bvadd (bvadd (bvadd (bvmul b b) (bvmul b b)) (bvmul b b)) (bvmul b b))))
(check-sat)
