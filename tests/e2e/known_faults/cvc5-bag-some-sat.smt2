; unsat
(set-logic HO_ALL)
(declare-fun big (Int) Bool)
(declare-const item Int)
(declare-const copies Int)
(assert (= copies 0))
(assert (bag.some big (bag item copies)))
(check-sat)
