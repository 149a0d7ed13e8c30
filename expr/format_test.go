package expr_test

import (
	"testing"

	"github.com/joinsql/joinsql/expr"
	"github.com/joinsql/joinsql/function"
	"github.com/joinsql/joinsql/types"
)

func TestFormat(t *testing.T) {
	a, b := &expr.Column{ID: 1, Name: "a"}, &expr.Column{ID: 2, Name: "b"}
	call := func(name string, args ...expr.Expr) expr.Expr {
		return &expr.Call{Func: &function.Scalar{Info: function.Info{Names: []string{name}}}, Args: args}
	}
	minusOne := &expr.Literal{Value: types.IntValue(types.Int, -1)}
	either := &expr.Or{Terms: []expr.Expr{a, &expr.Not{Input: &expr.IsNull{Input: b}}}}
	for want, e := range map[string]expr.Expr{
		"a - b - a * b":                call("-", call("-", a, b), call("*", a, b)),
		"(a + b) * (a % b)":            call("*", call("+", a, b), call("%", a, b)),
		"-(-1)":                        call("negative", minusOne),
		"(a OR NOT b IS NULL) AND a":   &expr.And{Terms: []expr.Expr{either, a}},
		"(a LIKE b) = abs(a + -1)":     &expr.Compare{Left: call("like", a, b), Right: call("abs", call("+", a, minusOne))},
		"TRY_CAST(a AS INT) IN (b, a)": &expr.In{Input: expr.CastTo(a, types.Int, types.CastTry), List: []expr.Expr{b, a}},
		"CASE WHEN a THEN b END":       &expr.Case{Conditions: []expr.Expr{a}, Results: []expr.Expr{b}, Else: expr.Null(types.Int)},
	} {
		if got := expr.Format(e, nil); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
