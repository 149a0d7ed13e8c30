package builtin

import (
	"math"
	"strings"
	"testing"

	"github.com/joinsql/joinsql/function"
	"github.com/joinsql/joinsql/internal/sqlerr"
	"github.com/joinsql/joinsql/types"
	"github.com/joinsql/joinsql/vector"
)

func TestHugeValuesAreRefused(t *testing.T) {
	text, huge := types.StringValue(strings.Repeat("a", 100)), types.IntValue(types.Int, math.MaxInt32)
	array := types.NestedValue(types.Array(types.String), []types.Value{text})
	day := func(n int64) types.Value { return types.IntValue(types.Date, n) }
	for _, c := range []struct {
		name   string
		values []types.Value
	}{
		{"repeat", []types.Value{text, huge}},
		{"space", []types.Value{huge}},
		{"lpad", []types.Value{text, huge}},
		{"rpad", []types.Value{text, huge, text}},
		{"array_repeat", []types.Value{text, huge}},
		{"array_insert", []types.Value{array, huge, text}},
		{"sequence", []types.Value{types.IntValue(types.BigInt, math.MinInt64), types.IntValue(types.BigInt, math.MaxInt64)}},
		{"sequence", []types.Value{day(0), day(90_000_000)}},
	} {
		fn, call := Registry().Scalars[c.name], &function.Call{Env: &function.Env{ANSI: true, Zone: types.UTC}}
		var args []*vector.Vector
		for _, value := range c.values {
			call.Args, args = append(call.Args, function.Arg{Type: value.Type}), append(args, vector.FromValues(value.Type, value))
		}
		sig, err := fn.Resolve(call.Env, call.Args)
		if err != nil {
			t.Fatal(err)
		}
		call.Result = sig.Result
		kernel, err := fn.Kernel(call)
		if err != nil {
			t.Fatal(err)
		}
		out := vector.New(sig.Result)
		out.Reset(1)
		if err := kernel(args, out); sqlerr.ClassOf(err) != sqlerr.PastLimit {
			t.Errorf("%s gave %v, want the limit", c.name, err)
		}
	}
}
