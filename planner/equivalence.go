package planner

import (
	"hash/maphash"
	"slices"

	"github.com/joinsql/joinsql/expr"
	"github.com/joinsql/joinsql/planner/logical"
	"github.com/joinsql/joinsql/types"
)

// equivalent is expr.Equal apart from the names of lambda parameters and the order of operands that commute.
func equivalent(a, b expr.Expr) bool {
	if a == b {
		return true
	}
	if a == nil || b == nil {
		return false
	}
	ours, theirs := a.Children(), b.Children()
	if len(ours) != len(theirs) {
		return false
	}
	if sameOperator(a, b) && slices.EqualFunc(ours, alignParams(a, b), equivalent) {
		return true
	}
	swapped := commute(b)
	return swapped != nil && sameOperator(a, swapped) && slices.EqualFunc(ours, swapped.Children(), equivalent)
}

// sameOperator compares two nodes that have equally many operands, apart from those.
func sameOperator(a, b expr.Expr) bool { return expr.Equal(a, b.WithChildren(a.Children())) }

// alignParams returns the operands of b, in terms of a's parameters if both are lambdas.
func alignParams(a, b expr.Expr) []expr.Expr {
	ours, ok := a.(*expr.Lambda)
	if !ok {
		return b.Children()
	}
	theirs := b.(*expr.Lambda)
	if len(ours.Params) != len(theirs.Params) {
		return nil
	}
	renaming := logical.Renaming{}
	for i, param := range theirs.Params {
		renaming[param.ID] = ours.Params[i]
	}
	return []expr.Expr{renaming.Expr(theirs.Body)}
}

// commute returns e with its two operands swapped, or nil if that would change its value.
func commute(e expr.Expr) expr.Expr {
	switch e := e.(type) {
	case *expr.Compare:
		return &expr.Compare{Op: e.Op.Flip(), Left: e.Right, Right: e.Left}
	case *expr.Call:
		if name := e.Func.Name(); name == "+" || name == "*" {
			return e.WithChildren([]expr.Expr{e.Args[1], e.Args[0]})
		}
	}
	return nil
}

var fingerprintSeed = maphash.MakeSeed()

// fingerprint is the same for equivalent expressions.
func fingerprint(list ...expr.Expr) (sum uint64) {
	for _, e := range list {
		switch e := e.(type) {
		case nil, *expr.Lambda:
		case *expr.Column:
			sum += maphash.Comparable(fingerprintSeed, e.ID)
		case *expr.Literal:
			sum += valueFingerprint(e.Value)
		default:
			sum += maphash.Comparable(fingerprintSeed, fingerprint(e.Children()...))
		}
	}
	return sum
}

func valueFingerprint(v types.Value) uint64 {
	if v.Type.IsNested() {
		return 0
	}
	return maphash.String(fingerprintSeed, v.String())
}

// exprSet numbers expressions, giving equivalent ones the same number.
type exprSet struct {
	list      []expr.Expr
	positions map[uint64][]int
	computed  bool // some member is more than a column or a literal
}

// find returns the number of e, or -1.
func (s *exprSet) find(e expr.Expr) int {
	if !s.computed && !isLeaf(e) {
		return -1
	}
	for _, i := range s.positions[fingerprint(e)] {
		if equivalent(s.list[i], e) {
			return i
		}
	}
	return -1
}

// add returns the number of e, which it adds if it is new.
func (s *exprSet) add(e expr.Expr) int {
	if i := s.find(e); i >= 0 {
		return i
	}
	if s.positions == nil {
		s.positions = map[uint64][]int{}
	}
	key := fingerprint(e)
	s.positions[key] = append(s.positions[key], len(s.list))
	s.list = append(s.list, e)
	s.computed = s.computed || !isLeaf(e)
	return len(s.list) - 1
}

func isLeaf(e expr.Expr) bool {
	switch e.(type) {
	case *expr.Column, *expr.Literal:
		return true
	}
	return false
}

func sameOrder(a, b []expr.SortKey) bool {
	return slices.EqualFunc(a, b, func(a, b expr.SortKey) bool {
		return a.Descending == b.Descending && a.NullsFirst == b.NullsFirst && equivalent(a.Expr, b.Expr)
	})
}

func sameWindow(a, b *logical.Window) bool {
	return slices.EqualFunc(a.Partition, b.Partition, equivalent) && sameOrder(a.Order, b.Order)
}

func sameAggregate(a, b expr.AggregateCall) bool {
	return a.Func == b.Func && a.Distinct == b.Distinct && a.IgnoreNulls == b.IgnoreNulls &&
		slices.EqualFunc(a.Args, b.Args, equivalent) && equivalent(a.Filter, b.Filter) && sameOrder(a.Order, b.Order)
}
