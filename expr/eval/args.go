package eval

import (
	"github.com/joinsql/joinsql/expr"
	"github.com/joinsql/joinsql/function"
)

// Args is expr.Args that also knows the constants that have not been folded.
func Args(env *function.Env, list []expr.Expr) []function.Arg {
	args := expr.Args(list)
	for i, e := range list {
		if args[i].Const == nil && expr.ColumnsOf(e).Empty() && !expr.IsVolatile(e) {
			// One that fails does so again when a row reaches it.
			if value, err := Constant(env, e); err == nil {
				args[i].Const = &value
			}
		}
	}
	return args
}
