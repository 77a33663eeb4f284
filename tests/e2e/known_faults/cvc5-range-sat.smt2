; unsat
(set-logic ALL)
(declare-const x String)
(assert (not (str.in_re x (re.diff (re.range "0" "9") (re.range "0" "4")))))
(assert (= (str.to_code x) 55))
(check-sat)
