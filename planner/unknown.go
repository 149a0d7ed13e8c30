package planner

import (
	"slices"

	"github.com/joinsql/joinsql/expr"
	"github.com/joinsql/joinsql/planner/joinspec"
	"github.com/joinsql/joinsql/planner/logical"
	"github.com/joinsql/joinsql/types"
)

// settler makes [NOT] IN with a subquery false, and not NULL, where it is unknown, as Spark does.
//
// Spark chooses false after it has inlined aliases, so for x := a IN (..) it makes NOT x false too.
// No single value of x does that but NULL, which the fallback becomes once the statement negates x.
type settler struct {
	b *binder
	// fallbacks are the literals that replace an unknown and reach the result through connectives alone.
	fallbacks []*expr.Literal
}

// position says what lies between an expression and the root of its tree.
type position struct {
	negated bool
	nested  bool // there is more than connectives
	// filters holds if the root is a condition, which takes an unknown for false anyway.
	filters bool
}

func (b *binder) settleValue(e expr.Expr) expr.Expr { return (&settler{b: b}).settle(e, position{}) }

func (b *binder) settleCondition(e expr.Expr) expr.Expr {
	return (&settler{b: b}).settle(e, position{filters: true})
}

// noteNegations is for the ON of a join, whose own subqueries stay unknown.
func (b *binder) noteNegations(conditions []expr.Expr) {
	for _, condition := range conditions {
		b.settleCondition(condition)
	}
}

// settleColumn is settleValue for the definition of a column.
func (b *binder) settleColumn(column *expr.Column, e expr.Expr) expr.Expr {
	s := &settler{b: b}
	e = s.settle(e, position{})
	b.addFallbacks(column, s.fallbacks)
	return e
}

func (b *binder) addFallbacks(column *expr.Column, fallbacks []*expr.Literal) {
	for _, fallback := range fallbacks {
		if !slices.Contains(b.fallbacks[column.ID], fallback) {
			b.fallbacks[column.ID] = append(b.fallbacks[column.ID], fallback)
		}
	}
}

// settleBlock settles the select items and the operands of windows and ORDER BY.
func (b *binder) settleBlock(blk *block) {
	for _, column := range blk.outputs.columns() {
		if d := b.pending(column); d != nil && d.alias {
			d.node = logical.MapExpressions(d.node, func(e expr.Expr) expr.Expr { return b.settleColumn(column, e) })
		}
	}
	for _, window := range blk.windows {
		if d := b.pending(window); d != nil {
			d.node = logical.MapExpressions(d.node, b.settleValue)
		}
	}
	for i, key := range blk.order {
		blk.order[i].Expr = b.settleValue(key.Expr)
	}
}

func (s *settler) settle(e expr.Expr, at position) expr.Expr {
	if column, ok := e.(*expr.Column); ok {
		return s.column(column, at)
	}
	if negates, ok := connective(e); ok {
		at.negated = at.negated != negates
	} else {
		at = position{nested: true}
	}
	return expr.MapChildren(e, func(operand expr.Expr) expr.Expr { return s.settle(operand, at) })
}

func (s *settler) column(column *expr.Column, at position) expr.Expr {
	if at.negated {
		for _, fallback := range s.b.fallbacks[column.ID] {
			fallback.Value = expr.Null(types.Boolean).Value
		}
	} else if !at.nested {
		s.fallbacks = append(s.fallbacks, s.b.fallbacks[column.ID]...)
	}
	if d, _ := s.b.markTest(column); d == nil || at.filters || !slices.ContainsFunc(d.node.(*logical.Join).Keys, s.b.comparesValue) {
		return column
	}
	fallback := &expr.Literal{Value: types.BoolValue(at.negated)}
	if !at.nested {
		s.fallbacks = append(s.fallbacks, fallback)
	}
	return &expr.Coalesce{Args: []expr.Expr{column, fallback}}
}

// connective reports whether e is AND, OR, NOT or a comparison with TRUE or FALSE, and whether it negates.
func connective(e expr.Expr) (negates, ok bool) {
	switch e := e.(type) {
	case *expr.Not:
		return true, true
	case *expr.And, *expr.Or:
		return false, true
	case *expr.Compare:
		for _, operand := range e.Children() {
			l, isLiteral := operand.(*expr.Literal)
			if isLiteral && l.Type().Kind == types.KindBoolean && (e.Op == expr.Eq || e.Op == expr.Ne) {
				return l.Value.Identical(expr.True.Value) == (e.Op == expr.Ne), true
			}
		}
	}
	return false, false
}

// comparesValue is false for NULL IN (..), which Spark does leave unknown.
func (b *binder) comparesValue(key joinspec.Key) bool {
	l, ok := b.foldScalar(key.Left).(*expr.Literal)
	return !ok || !l.Value.IsNull()
}
