package expr

// oppositeOps gives the negation of each operator but <=>. NaN is no exception, as floats are totally ordered.
var oppositeOps = [...]CompareOp{Eq: Ne, Ne: Eq, Lt: Ge, Le: Gt, Gt: Le, Ge: Lt}

// Opposite returns NOT e without a NOT on top, or nil.
func Opposite(e Expr) Expr {
	not := func(e Expr) Expr { return &Not{Input: e} }
	switch e := e.(type) {
	case *Not:
		return e.Input
	case *IsNull:
		return &IsNull{Input: e.Input, Negated: !e.Negated}
	case *And:
		return &Or{Terms: MapAll(e.Terms, not)}
	case *Or:
		return &And{Terms: MapAll(e.Terms, not)}
	case *Compare:
		if e.Op != NullSafeEq {
			return &Compare{Op: oppositeOps[e.Op], Left: e.Left, Right: e.Right}
		}
	}
	return nil
}
