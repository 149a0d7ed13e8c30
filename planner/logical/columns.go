package logical

import (
	"slices"

	"github.com/joinsql/joinsql/expr"
)

// Passes reports whether the assignment only passes a column on.
func Passes(item expr.Assignment) bool {
	c, ok := item.Expr.(*expr.Column)
	return ok && c.ID == item.Column.ID
}

// Defined returns the columns that n itself makes, as opposed to those it passes on.
func Defined(n Node) []*expr.Column {
	var defined []*expr.Column
	switch n := n.(type) {
	case *Scan, *Values, *Reference, *Computed, *Union, *Recursive:
		return n.Columns()
	case *Project:
		return computed(n.Items)
	case *Join:
		if n.Mark != nil {
			return []*expr.Column{n.Mark}
		}
	case *Aggregate:
		defined = computed(n.Keys)
		for _, call := range n.Calls {
			defined = append(defined, call.Column)
		}
	case *Expand:
		for i, c := range n.Output {
			if !n.Passes(i) {
				defined = append(defined, c)
			}
		}
	case *Window:
		for _, call := range n.Calls {
			defined = append(defined, call.Column)
		}
	case *Generate:
		return n.Generated
	}
	return defined
}

func computed(items []expr.Assignment) []*expr.Column {
	var columns []*expr.Column
	for _, item := range items {
		if !Passes(item) {
			columns = append(columns, item.Column)
		}
	}
	return columns
}

// Passes reports whether every projection only passes output column i on.
func (n *Expand) Passes(i int) bool {
	return !slices.ContainsFunc(n.Projections, func(p []expr.Expr) bool {
		return !Passes(expr.Assignment{Column: n.Output[i], Expr: p[i]})
	})
}

// Walk calls visit for every node of the plan, inputs first.
func Walk(n Node, visit func(Node)) {
	for _, input := range n.Inputs() {
		Walk(input, visit)
	}
	visit(n)
}

// FreeColumns returns the columns that the plan reads and does not define:
// those of enclosing queries. They come in the order of their first use.
func FreeColumns(root Node) []*expr.Column {
	var known expr.ColumnSet
	var free []*expr.Column
	visit := func(e expr.Expr) bool {
		switch e := e.(type) {
		case *expr.Lambda:
			for _, param := range e.Params {
				known.Add(param.ID)
			}
		case *expr.Column:
			if !known.Has(e.ID) {
				known.Add(e.ID)
				free = append(free, e)
			}
		}
		return false
	}
	Walk(root, func(n Node) {
		for _, e := range Expressions(n) {
			expr.Any(e, visit)
		}
		for _, c := range Defined(n) {
			known.Add(c.ID)
		}
	})
	return free
}

// Conditions returns the join's keys as comparisons, followed by its residual.
func (n *Join) Conditions() []expr.Expr {
	conditions := make([]expr.Expr, 0, len(n.Keys)+len(n.Residual))
	for _, k := range n.Keys {
		conditions = append(conditions, k.Condition())
	}
	return append(conditions, n.Residual...)
}
