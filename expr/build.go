package expr

import (
	"github.com/joinsql/joinsql/function"
	"github.com/joinsql/joinsql/types"
)

// The BOOLEAN literals.
var (
	True  = &Literal{types.BoolValue(true)}
	False = &Literal{types.BoolValue(false)}
)

// Null returns the NULL of type t.
func Null(t types.Type) *Literal { return &Literal{types.NullOf(t)} }

// CastTo returns e as type t.
func CastTo(e Expr, t types.Type, mode types.CastMode) Expr {
	if e.Type().Equal(t) {
		return e
	}
	if l, ok := e.(*Literal); ok && l.Value.IsNull() {
		return Null(t)
	}
	return &Cast{Input: e, To: t, Mode: mode}
}

// Args describes expressions as the arguments of a function.
func Args(list []Expr) []function.Arg {
	args := make([]function.Arg, len(list))
	for i, e := range list {
		args[i].Type = e.Type()
		switch e := e.(type) {
		case *Literal:
			args[i].Const = &e.Value
		case *Column:
			args[i].Name = e.Name
		}
	}
	return args
}

// Conjuncts returns the terms that must all be true for e to be, in order.
func Conjuncts(e Expr) []Expr {
	and, ok := e.(*And)
	if !ok {
		return []Expr{e}
	}
	var terms []Expr
	for _, term := range and.Terms {
		terms = append(terms, Conjuncts(term)...)
	}
	return terms
}

// AndOf returns the conjunction of any number of terms.
func AndOf(terms []Expr) Expr {
	switch len(terms) {
	case 0:
		return True
	case 1:
		return terms[0]
	}
	return &And{terms}
}

// OrOf returns the disjunction of any number of terms.
func OrOf(terms []Expr) Expr {
	switch len(terms) {
	case 0:
		return False
	case 1:
		return terms[0]
	}
	return &Or{terms}
}

func (e *Call) isVolatile() bool { return e.Func.Traits.Has(function.Volatile) }

// IsVolatile reports whether evaluating e twice may give two results.
func IsVolatile(e Expr) bool {
	return Any(e, func(e Expr) bool {
		call, ok := e.(*Call)
		return ok && call.isVolatile()
	})
}
