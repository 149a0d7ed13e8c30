package builtin

import (
	"strings"

	"github.com/joinsql/joinsql/function"
)

// info documents a function. names are separated by spaces, and examples
// holds each example's SQL followed by its result.
func info(names, usage, doc string, examples ...string) function.Info {
	i := function.Info{Names: strings.Split(names, " "), Usage: usage, Doc: doc}
	i.Examples = make([]function.Example, len(examples)/2)
	for k := range i.Examples {
		i.Examples[k] = function.Example{SQL: examples[2*k], Result: examples[2*k+1]}
	}
	return i
}

// strict declares a function that is NULL when any argument is.
func strict(info function.Info, resolve function.Resolver, kernel function.Maker) *function.Scalar {
	return &function.Scalar{Info: info, Traits: function.Strict, Resolve: resolve, Kernel: kernel}
}
