; unsat
(set-logic ALL)
(assert (= (str.len "\u{30000}") 1))
(check-sat)
