// Package eval evaluates expressions over batches.
//
// Expressions are first interned as terms, so that equal ones are computed
// once. A term is then computed as a vector by a node, or tested by a selector,
// which narrows a list of rows and builds no vector. Both belong to a scope,
// which is a set of rows: what CASE, AND and the like may evaluate for only
// some rows gets a scope of its own, in which those rows lie side by side.
//
// A Projection or Predicate keeps scratch space, and so serves one goroutine.
package eval

import (
	"github.com/joinsql/joinsql/expr"
	"github.com/joinsql/joinsql/function"
	"github.com/joinsql/joinsql/function/cast"
	"github.com/joinsql/joinsql/types"
	"github.com/joinsql/joinsql/vector"
)

// Projection computes expressions for every row.
type Projection struct {
	root   *scope
	nodes  []*node
	narrow bool
	out    vector.Batch
}

// NewProjection compiles expressions over batches of the input columns.
func NewProjection(env *function.Env, input []*expr.Column, exprs []expr.Expr) (*Projection, error) {
	c := newCompiler(env, input)
	p := &Projection{root: c.newScope(nil, input)}
	for _, t := range c.internAll(exprs) {
		p.nodes = append(p.nodes, p.root.node(t))
	}
	if c.err != nil {
		return nil, c.err
	}
	p.out.Columns = make([]*vector.Vector, len(exprs))
	return p, nil
}

// NewNarrowProjection is NewProjection for a consumer that takes a DECIMAL of
// more than 18 digits as any int64 of the same scale, in batches where it fits.
func NewNarrowProjection(env *function.Env, input []*expr.Column, exprs []expr.Expr) (*Projection, error) {
	p, err := NewProjection(env, input, exprs)
	if err == nil {
		p.narrow = true
	}
	return p, err
}

// Eval returns a flat or dictionary column for each expression. The result is
// borrowed until the next call, and may refer to b.
func (p *Projection) Eval(b *vector.Batch) (*vector.Batch, error) {
	p.root.open(b.Columns, b.Len)
	p.out.Len = b.Len
	for i, n := range p.nodes {
		v, err := n.eval()
		if err != nil {
			return nil, err
		}
		if !p.narrow {
			v = n.widen(v)
		}
		p.out.Columns[i] = v
	}
	return &p.out, nil
}

// Predicate finds the rows for which some conditions are all true.
type Predicate struct {
	root     *scope
	selector selector
	out      []int32
}

// NewPredicate compiles conditions over batches of the input columns. One that
// can fail sees only the rows that passed those before it.
func NewPredicate(env *function.Env, input []*expr.Column, conditions []expr.Expr) (*Predicate, error) {
	c := newCompiler(env, input)
	terms := c.internAll(expr.Conjuncts(&expr.And{Terms: conditions}))
	if c.err != nil {
		return nil, c.err
	}
	root := c.newScope(nil, input)
	return &Predicate{root: root, selector: root.allOf(c.groupByColumn(terms))}, nil
}

// Select returns those of rows, which ascend, that pass. It reads only the
// columns that the conditions name. The result is borrowed until the next call.
func (p *Predicate) Select(b *vector.Batch, rows []int32) ([]int32, error) {
	p.root.open(b.Columns, b.Len)
	p.out = vector.Sized(p.out, len(rows))
	return p.selector(rows, p.out)
}

// Constant returns the value of an expression that reads no column.
func Constant(env *function.Env, e expr.Expr) (types.Value, error) {
	if l, ok := e.(*expr.Literal); ok {
		return l.Value, nil
	}
	if c, ok := e.(*expr.Cast); ok { // every item of a long IN list or VALUES may be one
		if l, ok := c.Input.(*expr.Literal); ok {
			return cast.Value(env, l.Value, c.To, c.Mode)
		}
	}
	c := newCompiler(env, nil)
	t := c.intern(e)
	if c.err != nil {
		return types.Value{}, c.err
	}
	return c.valueOf(t)
}
