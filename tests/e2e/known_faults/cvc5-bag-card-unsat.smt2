; sat
(set-logic ALL)
(declare-const b (Bag Int))
(assert (= (bag.card b) 1))
(assert (= (bag.card (bag.union_disjoint b b)) 2))
(check-sat)
