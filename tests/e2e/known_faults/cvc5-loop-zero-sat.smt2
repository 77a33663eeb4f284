; unsat
(set-logic ALL)
(assert (str.in_re "abab" ((_ re.loop 0 0) (re.* (str.to_re "ab")))))
(check-sat)
