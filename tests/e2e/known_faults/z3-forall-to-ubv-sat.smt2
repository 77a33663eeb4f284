; unsat
(set-logic ALL)
(assert (forall ((u Float32)) (distinct ((_ fp.to_ubv 8) RTZ u) #x05)))
(check-sat)
