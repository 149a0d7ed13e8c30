package logical

import (
	"slices"

	"github.com/joinsql/joinsql/expr"
	"github.com/joinsql/joinsql/planner/joinspec"
)

// The methods by which each node is a Node.

func (n *Scan) Columns() []*expr.Column { return n.Output }
func (n *Scan) Inputs() []Node          { return nil }
func (n *Scan) WithInputs([]Node) Node  { return n }

func (n *Values) Columns() []*expr.Column { return n.Output }
func (n *Values) Inputs() []Node          { return nil }
func (n *Values) WithInputs([]Node) Node  { return n }

func (n *Reference) Columns() []*expr.Column { return n.Output }
func (n *Reference) Inputs() []Node          { return nil }
func (n *Reference) WithInputs([]Node) Node  { return n }

func (n *Computed) Columns() []*expr.Column { return n.Output }
func (n *Computed) Inputs() []Node          { return nil }
func (n *Computed) WithInputs([]Node) Node  { return n }

func (n *Filter) Columns() []*expr.Column   { return n.Input.Columns() }
func (n *Filter) Inputs() []Node            { return []Node{n.Input} }
func (n *Filter) WithInputs(in []Node) Node { return &Filter{in[0], n.Conditions} }

func (n *Project) Columns() []*expr.Column   { return expr.Assigned(n.Items) }
func (n *Project) Inputs() []Node            { return []Node{n.Input} }
func (n *Project) WithInputs(in []Node) Node { return &Project{in[0], n.Items} }

func (n *Join) Columns() []*expr.Column { return n.appendColumns(nil) }
func (n *Join) Inputs() []Node          { return []Node{n.Left, n.Right} }
func (n *Join) WithInputs(in []Node) Node {
	j := *n
	j.Left, j.Right = in[0], in[1]
	return &j
}

// appendColumns keeps a long chain of joins from copying its columns at every level.
func (n *Join) appendColumns(columns []*expr.Column) []*expr.Column {
	if left, ok := n.Left.(*Join); ok {
		columns = left.appendColumns(columns)
	} else {
		columns = append(columns, n.Left.Columns()...)
	}
	if n.Kind.EmitsPairs() {
		return append(columns, n.Right.Columns()...)
	}
	if n.Mark != nil {
		return append(columns, n.Mark)
	}
	return columns
}

// Input returns one side of the join.
func (n *Join) Input(s joinspec.Side) Node {
	if s == joinspec.LeftSide {
		return n.Left
	}
	return n.Right
}

// WithInput returns a copy of the join with one side replaced.
func (n *Join) WithInput(s joinspec.Side, input Node) *Join {
	inputs := n.Inputs()
	inputs[s] = input
	return n.WithInputs(inputs).(*Join)
}

func (n *Aggregate) Columns() []*expr.Column {
	columns := expr.Assigned(n.Keys)
	for _, call := range n.Calls {
		columns = append(columns, call.Column)
	}
	return columns
}
func (n *Aggregate) Inputs() []Node            { return []Node{n.Input} }
func (n *Aggregate) WithInputs(in []Node) Node { return &Aggregate{in[0], n.Keys, n.Calls} }

func (n *Expand) Columns() []*expr.Column   { return n.Output }
func (n *Expand) Inputs() []Node            { return []Node{n.Input} }
func (n *Expand) WithInputs(in []Node) Node { return &Expand{in[0], n.Output, n.Projections} }

func (n *Window) Columns() []*expr.Column {
	columns := slices.Clip(n.Input.Columns())
	for _, call := range n.Calls {
		columns = append(columns, call.Column)
	}
	return columns
}
func (n *Window) Inputs() []Node            { return []Node{n.Input} }
func (n *Window) WithInputs(in []Node) Node { return &Window{in[0], n.Partition, n.Order, n.Calls} }

func (n *Generate) Columns() []*expr.Column { return slices.Concat(n.Input.Columns(), n.Generated) }
func (n *Generate) Inputs() []Node          { return []Node{n.Input} }
func (n *Generate) WithInputs(in []Node) Node {
	return &Generate{in[0], n.Func, n.Args, n.Generated, n.Outer}
}

func (n *Sort) Columns() []*expr.Column   { return n.Input.Columns() }
func (n *Sort) Inputs() []Node            { return []Node{n.Input} }
func (n *Sort) WithInputs(in []Node) Node { return &Sort{in[0], n.Keys} }

func (n *Limit) Columns() []*expr.Column   { return n.Input.Columns() }
func (n *Limit) Inputs() []Node            { return []Node{n.Input} }
func (n *Limit) WithInputs(in []Node) Node { return &Limit{in[0], n.Count, n.Offset} }

func (n *Union) Columns() []*expr.Column   { return n.Output }
func (n *Union) Inputs() []Node            { return n.Branches }
func (n *Union) WithInputs(in []Node) Node { return &Union{in, n.Output, n.Sources} }

func (n *With) Columns() []*expr.Column   { return n.Body.Columns() }
func (n *With) Inputs() []Node            { return []Node{n.Definition, n.Body} }
func (n *With) WithInputs(in []Node) Node { return &With{n.CTE, in[0], in[1]} }

func (n *Recursive) Columns() []*expr.Column { return n.Output }
func (n *Recursive) Inputs() []Node          { return []Node{n.Anchor, n.Step} }
func (n *Recursive) WithInputs(in []Node) Node {
	return &Recursive{n.CTE, in[0], in[1], n.Output, n.Sources, n.MaxRounds}
}

func (n *Hinted) Columns() []*expr.Column   { return n.Input.Columns() }
func (n *Hinted) Inputs() []Node            { return []Node{n.Input} }
func (n *Hinted) WithInputs(in []Node) Node { return &Hinted{in[0], n.Hints} }

// MapInputs applies f to the inputs of n. It returns n itself if none changed.
func MapInputs(n Node, f func(Node) Node) Node {
	inputs := n.Inputs()
	if mapped := expr.MapAll(inputs, f); len(mapped) > 0 && &mapped[0] != &inputs[0] {
		return n.WithInputs(mapped)
	}
	return n
}

// Rewrite applies f to every node of the plan, inputs first.
func Rewrite(n Node, f func(Node) Node) Node {
	return f(MapInputs(n, func(input Node) Node { return Rewrite(input, f) }))
}

// Any reports whether n or a node below it satisfies test.
func Any(n Node, test func(Node) bool) bool {
	return test(n) || slices.ContainsFunc(n.Inputs(), func(input Node) bool { return Any(input, test) })
}

// ColumnSet returns the output of n as a set.
func ColumnSet(n Node) expr.ColumnSet { return expr.SetOf(n.Columns()...) }

// NewFilter returns input under the conditions, if there are any.
func NewFilter(input Node, conditions []expr.Expr) Node {
	if len(conditions) == 0 {
		return input
	}
	return &Filter{Input: input, Conditions: conditions}
}
