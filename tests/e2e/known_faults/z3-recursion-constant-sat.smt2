; unsat
(set-logic ALL)
(declare-const base Int)
(declare-const m Int)
(define-fun-rec down ((n Int)) Int (ite (<= n 0) base (down (- n 1))))
(assert (= base 3))
(assert (<= 0 m 2))
(assert (distinct (down m) 3))
(check-sat)
