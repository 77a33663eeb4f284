; unsat
(set-logic ALL)
(declare-const b (_ BitVec 8))
(declare-const c (_ BitVec 8))
(assert (= (store ((as const (Array (_ BitVec 8) Bool)) false) b true) (store ((as const (Array (_ BitVec 8) Bool)) true) c false)))
(check-sat)
