; sat
(set-logic ALL)
(declare-fun h (Int) RegLan)
(assert (str.in_re "k" (h 0)))
(check-sat)
