; unsat
(set-logic HO_ALL)
(define-fun h ((u Int) (v Int)) Int (+ u v))
(declare-const s (Set Int))
(declare-const t (Set Int))
(assert (= s t (set.singleton 5)))
(assert (= (set.fold h 0 (set.union s t)) 10))
(check-sat)
