// Package sort orders rows, and merges streams that are in order.
package sort

import (
	"slices"
	"sync"

	"github.com/joinsql/joinsql/exec/pipeline"
	"github.com/joinsql/joinsql/expr"
	"github.com/joinsql/joinsql/expr/eval"
	"github.com/joinsql/joinsql/planner/physical"
	"github.com/joinsql/joinsql/vector"
)

// New returns the stream of a Sort.
func New(op pipeline.Operator, node *physical.Sort, input pipeline.Stream) (pipeline.Stream, error) {
	return sorted(op, node.InputColumns(), node.Keys, []pipeline.Stream{input}), nil
}

// Merge returns the rows of streams that are each in order, in order.
func Merge(op pipeline.Operator, columns []*expr.Column, keys []expr.SortKey, inputs []pipeline.Stream) pipeline.Stream {
	return sorted(op, columns, keys, inputs)
}

func sorted(op pipeline.Operator, columns []*expr.Column, keys []expr.SortKey, inputs []pipeline.Stream) pipeline.Stream {
	var exprs []expr.Expr
	for _, key := range keys {
		exprs = append(exprs, key.Expr)
	}
	return func(s *pipeline.Scheduler, emit pipeline.Emit) error {
		projection, err := eval.NewProjection(op.Env, columns, exprs)
		if err != nil {
			return err
		}
		all, values := vector.NewBatch(expr.Types(columns)), vector.NewBatch(expr.Types(exprs))
		var mu sync.Mutex
		for _, input := range inputs {
			err := input(s, func(_ *pipeline.Executor, b *vector.Batch) error {
				mu.Lock()
				defer mu.Unlock()
				evaluated, err := projection.Eval(b)
				if err == nil {
					all.Append(b, vector.AllRows(b.Len))
					values.Append(evaluated, vector.AllRows(b.Len))
				}
				return err
			})
			if err != nil {
				return err
			}
		}
		order := slices.Clone(vector.AllRows(all.Len))
		slices.SortStableFunc(order, func(i, j int32) int {
			for k, v := range values.Columns {
				if c := Compare(keys[k], v, int(i), v, int(j)); c != 0 {
					return c
				}
			}
			return 0
		})
		out := vector.NewBatch(all.Types())
		out.Gather(all, order)
		return s.Serial(func(e *pipeline.Executor) error { return op.EmitSliced(e, out, emit) })
	}
}

// Compare orders row i of a and row j of b, flat vectors of a key's values.
func Compare(key expr.SortKey, a *vector.Vector, i int, b *vector.Vector, j int) int {
	c, reversed := vector.Compare(a, i, b, j), key.Descending
	if a.IsNull(i) || b.IsNull(j) {
		reversed = !key.NullsFirst
	}
	if reversed {
		return -c
	}
	return c
}
