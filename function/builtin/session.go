package builtin

import (
	"github.com/joinsql/joinsql/function"
	"github.com/joinsql/joinsql/types"
)

func sessionFunctions(r *function.Registry) {
	text := func(value func(*function.Call) string) function.Maker {
		return function.Constant(func(call *function.Call) types.Value { return types.StringValue(value(call)) })
	}
	r.AddScalars(
		&function.Scalar{
			Info:   info("typeof", "typeof(x)", "Returns the name of the type of x.", "typeof(1.50)", "decimal(3,2)"),
			Traits: function.TypesOnly,
			Resolve: func(_ *function.Env, args []function.Arg) (function.Signature, error) {
				return function.Signature{Args: function.TypesOf(args), Result: types.String}, function.CheckCount(args, 1, 1)
			},
			Kernel: text(func(call *function.Call) string { return call.Args[0].Type.Unbounded().String() }),
		},
		strict(info("current_database current_schema", "current_database()", "Returns the name of the database in use.",
			"current_database()", "default"),
			function.Fixed(types.String), text(func(call *function.Call) string { return call.Env.Database })),
		strict(info("current_catalog", "current_catalog()", "Returns the name of the only catalog.", "current_catalog()", "spark_catalog"),
			function.Fixed(types.String), text(func(*function.Call) string { return "spark_catalog" })),
		strict(info("version", "version()", "Returns the version of Spark whose SQL this is, followed by the engine's name.",
			"version()", "4.1.0 joinsql"),
			function.Fixed(types.String), text(func(*function.Call) string { return "4.1.0 joinsql" })),
	)
}
