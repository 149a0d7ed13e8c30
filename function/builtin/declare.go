package builtin

import "github.com/joinsql/joinsql/function"

// info is short for function.NewInfo.
func info(names, usage, doc string, examples ...string) function.Info {
	return function.NewInfo(names, usage, doc, examples...)
}

// strict declares a function that is NULL when any argument is.
func strict(info function.Info, resolve function.Resolver, kernel function.Maker) *function.Scalar {
	return &function.Scalar{Info: info, Traits: function.Strict, Resolve: resolve, Kernel: kernel}
}
