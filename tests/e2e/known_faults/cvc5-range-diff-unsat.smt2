; sat
(set-logic ALL)
(declare-const x String)
(assert (str.in_re x (re.diff (re.range "a" "z") (re.range "a" "f"))))
(check-sat)
