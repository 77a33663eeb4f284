; sat
(set-logic ALL)
(declare-const b (_ BitVec 13))
(assert (bvugt b #b1111111111101))
(assert (fp.isInfinite ((_ to_fp_unsigned 2 11) RNE b)))
(check-sat)
