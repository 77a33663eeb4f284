; unsat
(set-logic ALL)
(declare-datatypes ((Tree 0) (Forest 0)) (((node (label Int) (kids Forest))) ((none) (more (weight Int) (first Tree)))))
(declare-const t Tree)
(declare-const w Forest)
(assert (= t (first w)))
(assert (= w (kids t)))
(assert (distinct w none))
(check-sat)
