; sat
(set-logic ALL)
(declare-sort Key 0)
(declare-const k Key)
(assert (= ((as const (Array Key Int)) 1) (store ((as const (Array Key Int)) 0) k 1)))
(check-sat)
