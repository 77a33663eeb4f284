; sat
(set-logic ALL)
(declare-const x String)
(assert (str.in_re x (re.* (re.range "0" "9"))))
(assert (not (str.in_re x (re.* (re.range "0" "4")))))
(check-sat)
