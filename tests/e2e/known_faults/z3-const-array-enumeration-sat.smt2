; unsat
(set-logic ALL)
(declare-datatypes ((Colour 0)) (((red) (green) (blue))))
(declare-const b Colour)
(declare-const c Colour)
(assert (= (store ((as const (Array Colour Int)) 0) b 1) (store ((as const (Array Colour Int)) 1) c 0)))
(check-sat)
