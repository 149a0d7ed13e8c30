package rules

import (
	"slices"

	"github.com/joinsql/joinsql/expr"
	"github.com/joinsql/joinsql/planner/joinspec"
	"github.com/joinsql/joinsql/planner/logical"
)

// acrossKeys returns what conditions on side s imply for the matching rows of the
// other side, if that may be filtered: a.k > 5 gives b.k > 5.
func (c *Context) acrossKeys(j *logical.Join, s joinspec.Side, conditions []expr.Expr) []expr.Expr {
	if len(conditions) == 0 || !j.Kind.DropsUnmatched(s.Other()) {
		return nil
	}
	var implied []expr.Expr
	for _, k := range j.Keys {
		from, to := k.Of(s), k.Of(s.Other())
		column := logical.Identified(from)
		if column == nil || k.Mode == joinspec.NullAware || !isSafe(to) || !isCheap(to) {
			continue
		}
		only := expr.SetOf(column)
		for _, condition := range conditions {
			if !readsOnly(condition, only) || !isSafe(condition) {
				continue
			}
			if restated := c.restate(condition, column, to); restated != nil {
				implied = append(implied, restated)
			}
		}
	}
	return implied
}

// restate returns a condition on column as one on an equal value, perhaps of a wider type, or nil.
func (c *Context) restate(condition expr.Expr, column *expr.Column, equal expr.Expr) expr.Expr {
	t := equal.Type()
	// Equal floats need not be the same, so they can only be compared: 0.0 = -0.0.
	if t.Equal(column.DataType) && !t.IsFloating() && !t.IsNested() {
		return expr.Substitute(condition, map[expr.ColumnID]expr.Expr{column.ID: equal})
	}
	operands := condition.Children()
	if !is[*expr.Compare](condition) && !is[*expr.In](condition) || !expr.Equal(operands[0], column) || !all(operands[1:], isLiteral) {
		return nil
	}
	restated := []expr.Expr{equal}
	for _, literal := range operands[1:] {
		restated = append(restated, expr.CastTo(literal, t, c.Env.CastMode()))
	}
	return condition.WithChildren(restated)
}

// facts holds conditions on one column each that all rows meet, as a walk goes up the plan.
type facts map[expr.ColumnID][]expr.Expr

// add records a condition on one column, and reports whether it is new.
func (f facts) add(condition expr.Expr) bool {
	var column *expr.Column
	expr.Any(condition, func(e expr.Expr) bool {
		column, _ = e.(*expr.Column)
		return column != nil
	})
	if column == nil || !readsOnly(condition, expr.SetOf(column)) {
		return true
	}
	known := f[column.ID]
	if slices.ContainsFunc(known, func(e expr.Expr) bool { return expr.Equal(e, condition) }) {
		return false
	}
	if len(known) < maxFacts {
		f[column.ID] = append(known, condition)
	}
	return true
}

// maxFacts bounds the facts about one column, since each may be copied to every table of a join.
const maxFacts = 8

// onKeys returns the facts about the key columns of a side.
func (f facts) onKeys(j *logical.Join, s joinspec.Side) []expr.Expr {
	var known []expr.Expr
	for _, k := range j.Keys {
		if column := logical.Identified(k.Of(s)); column != nil {
			known = append(known, f[column.ID]...)
		}
	}
	return known
}

// copyFiltersAcrossKeys gives each side of a join the filters that lie on the other side's keys.
// Pushing those down then copies them across the joins that they pass.
func copyFiltersAcrossKeys(c *Context, root logical.Node) logical.Node {
	known := facts{}
	return logical.Rewrite(root, func(n logical.Node) logical.Node {
		switch n := n.(type) {
		case *logical.Filter:
			for _, condition := range n.Conditions {
				known.add(condition)
			}
		case *logical.Join:
			return c.exchangeFacts(n, known)
		}
		return n
	})
}

func (c *Context) exchangeFacts(j *logical.Join, known facts) logical.Node {
	for _, s := range joinspec.Sides {
		var news []expr.Expr
		for _, condition := range c.acrossKeys(j, s, known.onKeys(j, s)) {
			if condition = c.simplify(condition); known.add(condition) {
				news = append(news, condition)
			}
		}
		if len(news) > 0 {
			j = j.WithInput(s.Other(), logical.NewFilter(j.Input(s.Other()), news))
		}
	}
	for _, s := range joinspec.Sides {
		if len(known) > 0 && !outputsSide(j.Kind, s) {
			for _, column := range j.Input(s).Columns() {
				delete(known, column.ID)
			}
		}
	}
	return j
}

// deriveFiltersFromOr filters each relation of a join by what an OR over several of
// them implies for it: (a.x = 1 AND b.y = 2) OR (a.x = 3 AND b.y = 4) gives a.x IN (1, 3).
func deriveFiltersFromOr(c *Context, n logical.Node) logical.Node {
	switch n := n.(type) {
	case *logical.Filter:
		if _, overJoin := n.Input.(*logical.Join); overJoin {
			return logical.MapInputs(n, func(input logical.Node) logical.Node { return c.imply(input, n.Conditions) })
		}
	case *logical.Join:
		for _, s := range joinspec.Sides {
			if !n.Kind.DropsUnmatched(s) {
				continue
			}
			if input := c.imply(n.Input(s), n.Residual); input != n.Input(s) {
				n = n.WithInput(s, input)
			}
		}
		return n
	}
	return n
}

func (c *Context) imply(n logical.Node, conditions []expr.Expr) logical.Node {
	var implied []expr.Expr
	for _, condition := range conditions {
		if !is[*expr.Or](condition) {
			continue
		}
		if weaker := weaken(condition, c.columns(n)); weaker != nil {
			implied = append(implied, weaker)
		}
	}
	j, ok := n.(*logical.Join)
	if !ok || len(implied) == 0 {
		return logical.NewFilter(n, implied)
	}
	for _, s := range joinspec.Sides {
		if outputsSide(j.Kind, s) {
			j = j.WithInput(s, c.imply(j.Input(s), expr.Conjuncts(&expr.And{Terms: implied})))
		}
	}
	return j
}

// weaken returns a safe condition on the columns that is true whenever e is, or nil.
func weaken(e expr.Expr, columns expr.ColumnSet) expr.Expr {
	if !is[*expr.And](e) && !is[*expr.Or](e) {
		if readsOnly(e, columns) && isSafe(e) {
			return e
		}
		return nil
	}
	var terms []expr.Expr
	for _, term := range e.Children() {
		if weaker := weaken(term, columns); weaker != nil {
			terms = append(terms, weaker)
		} else if is[*expr.Or](e) {
			return nil
		}
	}
	switch len(terms) {
	case 0:
		return nil
	case 1:
		return terms[0]
	}
	return e.WithChildren(terms)
}
