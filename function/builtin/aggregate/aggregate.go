// Package aggregate declares Spark's aggregate functions and their accumulators.
package aggregate

import (
	"github.com/joinsql/joinsql/function"
	"github.com/joinsql/joinsql/internal/sqlerr"
	"github.com/joinsql/joinsql/types"
	"github.com/joinsql/joinsql/vector"
)

// Functions adds the aggregates to a registry.
func Functions(r *function.Registry) {
	r.AddAggregates(counts()...)
	r.AddAggregates(sums()...)
	r.AddAggregates(extremes()...)
}

type (
	call        = function.AggregateCall
	accumulator = function.Accumulator
	states      = function.States
	maker       = func(*call) (accumulator, error)
)

// over returns an example that selects an aggregate from rows of the columns x, or x and y.
func over(aggregate, columns, rows string) string {
	return "SELECT " + aggregate + " FROM VALUES " + rows + " AS t(" + columns + ")"
}

// unary resolves a function of one argument.
func unary(resolve func(env *function.Env, args []function.Arg) (arg, result types.Type, err error)) function.Resolver {
	return func(env *function.Env, args []function.Arg) (function.Signature, error) {
		if err := function.CheckCount(args, 1, 1); err != nil {
			return function.Signature{}, err
		}
		arg, result, err := resolve(env, args)
		return function.Signature{Args: []types.Type{arg}, Result: result}, err
	}
}

func checkOrderable(t types.Type) error {
	if !t.Orderable() {
		return sqlerr.InvalidOrderingType.New("values of type %s cannot be compared", t.SQL())
	}
	return nil
}

func zero(result types.Type) types.Value { return types.IntValue(result, 0) }

// present returns 1 if row i is not NULL, and 0 if it is.
func present(validity vector.Bitmap, i int) uint64 {
	if validity == nil {
		return 1
	}
	return validity.Bit(i)
}
