package eval

import (
	"slices"

	"github.com/joinsql/joinsql/expr"
	"github.com/joinsql/joinsql/function"
	"github.com/joinsql/joinsql/types"
)

// simplify returns what to evaluate in place of t, or nil. Afterwards no strict
// function has a constant NULL argument, a comparison has its constant on the
// right, an IN list is constant, and NOT stands only where it has no opposite.
func (c *compiler) simplify(t *term) expr.Expr {
	switch e := t.expr.(type) {
	case *expr.Literal, *expr.Column, *expr.Lambda:
		return nil
	case *expr.Call:
		if e.Func.Traits.Has(function.Strict) && slices.ContainsFunc(t.operands, (*term).isNull) {
			return expr.Null(e.Result)
		}
	case *expr.Compare:
		if e.Op != expr.NullSafeEq && slices.ContainsFunc(t.operands, (*term).isNull) {
			return expr.Null(types.Boolean)
		}
		if t.operands[0].constant != nil && t.operands[1].constant == nil {
			return &expr.Compare{Op: e.Op.Flip(), Left: e.Right, Right: e.Left}
		}
	case *expr.In:
		if len(e.List) == 0 {
			return expr.False
		}
		if !allConstant(t.operands[1:]) {
			return splitIn(e)
		}
	case *expr.Not:
		if opposite := expr.Opposite(e.Input); opposite != nil {
			return opposite
		}
	}
	if allConstant(t.operands) && !t.volatile {
		// A constant that fails stays as it is, and fails when a row reaches it.
		if value, err := c.valueOf(t); err == nil {
			return &expr.Literal{Value: value}
		}
	}
	return nil
}

func allConstant(terms []*term) bool {
	return !slices.ContainsFunc(terms, func(t *term) bool { return t.constant == nil })
}

// valueOf computes a term that reads no column.
func (c *compiler) valueOf(t *term) (types.Value, error) {
	if t.constant != nil {
		return *t.constant, nil
	}
	s := c.newScope(nil, nil)
	s.open(nil, 1)
	v, err := s.node(t).exact()
	if err != nil {
		return types.Value{}, err
	}
	return v.Value(0), nil
}

// splitIn turns x IN (1, 2, y) into x IN (1, 2) OR x = y.
func splitIn(e *expr.In) expr.Expr {
	constants := &expr.In{Input: e.Input}
	var terms []expr.Expr
	for _, item := range e.List {
		if _, ok := item.(*expr.Literal); ok {
			constants.List = append(constants.List, item)
		} else {
			terms = append(terms, &expr.Compare{Op: expr.Eq, Left: e.Input, Right: item})
		}
	}
	if len(constants.List) > 0 {
		terms = slices.Insert(terms, 0, expr.Expr(constants))
	}
	return expr.OrOf(terms)
}

// groupByColumn joins each harmless condition on one column to the last such
// condition on that column, so that a dictionary answers them in one pass.
func (c *compiler) groupByColumn(conditions []*term) []*term {
	var groups [][]expr.Expr
	place := map[*term]int{}
	for _, t := range conditions {
		if t.source != nil && t.harmless() {
			if i, ok := place[t.source]; ok {
				groups[i] = append(groups[i], t.expr)
				continue
			}
			place[t.source] = len(groups)
		}
		groups = append(groups, []expr.Expr{t.expr})
	}
	terms := make([]*term, len(groups))
	for i, group := range groups {
		terms[i] = c.intern(expr.AndOf(group))
	}
	return terms
}
