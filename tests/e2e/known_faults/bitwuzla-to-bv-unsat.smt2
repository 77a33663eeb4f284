; sat
(set-logic ALL)
(declare-const f Float32)
(assert (fp.isInfinite f))
(assert (distinct ((_ fp.to_sbv 16) RTZ f) ((_ fp.to_ubv 16) RTZ f)))
(check-sat)
