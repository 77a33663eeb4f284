; sat
(set-logic HO_ALL)
(declare-fun h (Int) Int)
(declare-const s (Set Int))
(assert (set.member (h 3) (set.map h s)))
(assert (not (set.member 3 s)))
(check-sat)
