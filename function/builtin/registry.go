// Package builtin declares Spark's built-in functions and operators, one family to a file.
package builtin

import (
	"sync"

	"github.com/joinsql/joinsql/function"
	"github.com/joinsql/joinsql/function/builtin/aggregate"
)

var (
	registryOnce sync.Once
	registry     *function.Registry
)

// Registry returns the built-in functions. The caller must not change it.
func Registry() *function.Registry {
	registryOnce.Do(func() {
		registry = function.NewRegistry(
			operatorFunctions,
			signFunctions,
			bitwiseFunctions,
			likeFunctions,
			roundingFunctions,
			mathFunctions,
			randomFunctions,
			conditionalFunctions,
			sessionFunctions,
			aggregate.Functions,
			windowFunctions,
			datetimeFunctions,
			substringFunctions,
			concatFunctions,
			searchFunctions,
			letterCaseFunctions,
			hashFunctions,
			constructorFunctions,
			accessFunctions,
			generatorFunctions,
			regexpFunctions,
			arrayFunctions,
			arrayComparingFunctions,
			mapFunctions,
			lambdaFunctions,
			orderedLambdaFunctions,
			sequenceFunctions,
			jsonFunctions,
			urlFunctions,
			encodingFunctions,
			charsetFunctions,
			characterFunctions,
			printfFunctions,
			formatNumberFunctions,
			pictureFunctions,
			mapSortFunctions,
		)
	})
	return registry
}
