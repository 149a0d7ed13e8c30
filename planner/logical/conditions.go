package logical

import (
	"slices"

	"github.com/joinsql/joinsql/expr"
	"github.com/joinsql/joinsql/function"
)

// Factor takes the conjuncts that every term of an OR has out of it:
// (a AND b) OR (a AND c) becomes a AND (b OR c). One that can fail stays,
// unless it leads the first term and so is evaluated for every row anyway.
func Factor(or *expr.Or) expr.Expr {
	common := slices.Clone(expr.Conjuncts(or.Terms[0]))
	for _, term := range or.Terms[1:] {
		present := NewExprSet(expr.Conjuncts(term)...)
		common = slices.DeleteFunc(common, func(e expr.Expr) bool { return !present.Has(e) })
		if len(common) == 0 {
			return or
		}
	}
	var factors ExprSet
	leading := true
	for _, e := range expr.Conjuncts(or.Terms[0]) {
		shared := slices.Contains(common, e) && !expr.IsVolatile(e)
		leading = leading && shared
		if leading || shared && !expr.CanFail(e) {
			factors.Add(e)
		}
	}
	if len(factors.List) == 0 {
		return or
	}
	rest := make([]expr.Expr, len(or.Terms))
	for i, term := range or.Terms {
		own := slices.DeleteFunc(slices.Clone(expr.Conjuncts(term)), factors.Has)
		if len(own) == 0 {
			return expr.AndOf(factors.List)
		}
		rest[i] = expr.AndOf(own)
	}
	return &expr.And{Terms: append(factors.List, &expr.Or{Terms: rest})}
}

// RejectsNulls reports whether a condition cannot be true when all the columns are NULL.
func RejectsNulls(condition expr.Expr, columns expr.ColumnSet) bool {
	switch e := condition.(type) {
	case *expr.And:
		return slices.ContainsFunc(e.Terms, func(term expr.Expr) bool { return RejectsNulls(term, columns) })
	case *expr.Or:
		return !slices.ContainsFunc(e.Terms, func(term expr.Expr) bool { return !RejectsNulls(term, columns) })
	case *expr.IsNull:
		return e.Negated && yieldsNull(e.Input, columns)
	}
	return yieldsNull(condition, columns)
}

// yieldsNull reports whether e must be NULL when all the columns are.
func yieldsNull(e expr.Expr, columns expr.ColumnSet) bool {
	null := func(e expr.Expr) bool { return yieldsNull(e, columns) }
	allNull := func(list []expr.Expr) bool {
		return !slices.ContainsFunc(list, func(e expr.Expr) bool { return !null(e) })
	}
	switch e := e.(type) {
	case *expr.Column:
		return columns.Has(e.ID)
	case *expr.Literal:
		return e.Value.IsNull()
	case *expr.Cast:
		return null(e.Input)
	case *expr.Not:
		return null(e.Input)
	case *expr.In:
		return len(e.List) > 0 && null(e.Input)
	case *expr.Compare:
		return e.Op != expr.NullSafeEq && (null(e.Left) || null(e.Right))
	case *expr.Call:
		return e.Func.Traits.Has(function.Strict) && slices.ContainsFunc(e.Args, null)
	case *expr.And, *expr.Or, *expr.Coalesce:
		return allNull(e.Children())
	case *expr.Case:
		return null(e.Else) && allNull(e.Results)
	}
	return false
}

// Reads reports whether e reads any of the columns.
func Reads(e expr.Expr, columns expr.ColumnSet) bool {
	switch e := e.(type) {
	case *expr.Column:
		return columns.Has(e.ID)
	case *expr.Compare:
		return Reads(e.Left, columns) || Reads(e.Right, columns)
	}
	return slices.ContainsFunc(e.Children(), func(operand expr.Expr) bool { return Reads(operand, columns) })
}

// Extend returns the columns of input followed by the items.
func Extend(input Node, items ...expr.Assignment) Node {
	if len(items) == 0 {
		return input
	}
	return &Project{input, append(expr.PassThrough(input.Columns()), items...)}
}
