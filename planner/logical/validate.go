package logical

import (
	"errors"
	"fmt"
	"slices"

	"github.com/joinsql/joinsql/expr"
	"github.com/joinsql/joinsql/planner/joinspec"
	"github.com/joinsql/joinsql/types"
)

// Validate checks a decorrelated plan: each column is defined once and provided
// where it is read, types agree, and no join is Dependent.
func Validate(root Node) error { return validate(root, false) }

// ValidateBound is Validate for a plan that may still have Dependent joins.
func ValidateBound(root Node) error { return validate(root, true) }

func validate(root Node, dependent bool) error {
	v := validator{dependent: dependent, defined: map[expr.ColumnID]types.Type{}, ctes: map[*CTE]expr.ColumnSet{}}
	return v.plan(root, expr.ColumnSet{})
}

type validator struct {
	dependent bool
	defined   map[expr.ColumnID]types.Type
	ctes      map[*CTE]expr.ColumnSet
}

func (v *validator) plan(n Node, outer expr.ColumnSet) error {
	provided := outer
	if r, ok := n.(*Recursive); ok {
		v.ctes[r.CTE] = ColumnSet(r)
		defer delete(v.ctes, r.CTE)
	}
	for i, input := range n.Inputs() {
		visible := outer
		if j, ok := n.(*Join); ok && j.Dependent {
			visible = provided
		}
		if w, ok := n.(*With); ok && i == 1 {
			v.ctes[w.CTE] = ColumnSet(w.Definition)
			defer delete(v.ctes, w.CTE)
		}
		if err := v.plan(input, visible); err != nil {
			return err
		}
		provided = provided.Union(ColumnSet(input))
	}
	if err := errors.Join(v.reads(n, provided), v.shape(n, outer), v.defines(n)); err != nil {
		return fmt.Errorf("%s: %w", describe(n), err)
	}
	return nil
}

func (v *validator) reads(n Node, provided expr.ColumnSet) (err error) {
	list := Expressions(n)
	missing := expr.ColumnsOf(list...).Without(provided)
	check := func(e expr.Expr) bool {
		switch e := e.(type) {
		case *expr.Column:
			if missing.Has(e.ID) {
				err = fmt.Errorf("no input provides %s", formatExpr(e))
			} else if t, ok := v.defined[e.ID]; ok {
				err = hasType(e, t)
			}
		case *expr.Compare:
			err = hasType(e.Right, e.Left.Type())
		}
		return err != nil
	}
	for _, e := range list {
		if expr.Any(e, check) {
			break
		}
	}
	return err
}

func (v *validator) defines(n Node) error {
	for _, c := range Defined(n) {
		if _, twice := v.defined[c.ID]; twice {
			return fmt.Errorf("%s is defined twice", formatExpr(c))
		}
		v.defined[c.ID] = c.DataType
	}
	return nil
}

// shape checks what is particular to each kind of node.
func (v *validator) shape(n Node, outer expr.ColumnSet) error {
	var errs []error
	switch n := n.(type) {
	case *Filter:
		return areConditions(n.Conditions)
	case *Project:
		return fit(expr.Sources(n.Items), n.Columns())
	case *Aggregate:
		return fit(expr.Sources(n.Keys), expr.Assigned(n.Keys))
	case *Expand:
		for _, projection := range n.Projections {
			errs = append(errs, fit(projection, n.Output))
		}
	case *Join:
		return v.join(n, outer)
	case *Union:
		for i, branch := range n.Branches {
			errs = append(errs, feed(n.Sources[i], ColumnSet(branch), n.Output))
		}
	case *Recursive:
		for i, input := range n.Inputs() {
			errs = append(errs, feed(n.Sources[i], ColumnSet(input), n.Output))
		}
	case *Reference:
		columns, ok := v.ctes[n.CTE]
		if !ok {
			return errors.New("the CTE is not in scope")
		}
		return feed(n.Sources, columns, n.Output)
	}
	return errors.Join(errs...)
}

func (v *validator) join(j *Join, outer expr.ColumnSet) error {
	if j.Dependent && !v.dependent {
		return errors.New("the join is still dependent")
	}
	if (j.Kind == joinspec.Mark) != (j.Mark != nil) {
		return errors.New("a mark column goes with a mark join")
	}
	for _, s := range joinspec.Sides {
		if !expr.ColumnsOf(joinspec.KeysOf(j.Keys, s)...).SubsetOf(outer.Union(ColumnSet(j.Input(s)))) {
			return fmt.Errorf("a %s key reads the other side", s)
		}
	}
	for _, k := range j.Keys {
		if k.Mode == joinspec.NullAware && j.Kind != joinspec.Anti && j.Kind != joinspec.Mark {
			return errors.New("a null-aware key needs an anti or mark join")
		}
		if err := hasType(k.Right, k.Left.Type()); err != nil {
			return err
		}
	}
	return areConditions(j.Residual)
}

func areConditions(list []expr.Expr) error {
	return fit(list, slices.Repeat([]*expr.Column{{DataType: types.Boolean}}, len(list)))
}

func feed(sources []*expr.Column, provided expr.ColumnSet, output []*expr.Column) error {
	for _, c := range sources {
		if !provided.Has(c.ID) {
			return fmt.Errorf("no input provides %s", formatExpr(c))
		}
	}
	return fit(expr.Exprs(sources), output)
}

func fit(list []expr.Expr, columns []*expr.Column) error {
	if len(list) != len(columns) {
		return fmt.Errorf("%d values for %d columns", len(list), len(columns))
	}
	for i, e := range list {
		if err := hasType(e, columns[i].DataType); err != nil {
			return err
		}
	}
	return nil
}

func hasType(e expr.Expr, t types.Type) error {
	if !e.Type().Unbounded().Equal(t.Unbounded()) {
		return fmt.Errorf("%s is %s, not %s", formatExpr(e), e.Type(), t)
	}
	return nil
}
