; guesser: sat; the known answer: unsat
(set-logic QF_BV)
(declare-const x (_ BitVec 8))(declare-const y (_ BitVec 8))
(assert (bvult (bvor x y) x))
(check-sat)
