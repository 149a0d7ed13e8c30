package builtin

import (
	"math/rand/v2"

	"github.com/joinsql/joinsql/function"
	"github.com/joinsql/joinsql/types"
	"github.com/joinsql/joinsql/vector"
)

func randomFunctions(r *function.Registry) {
	const seeding = " A constant seed fixes the numbers that each executor draws."
	r.AddScalars(
		&function.Scalar{
			Info:   info("rand random", "rand([seed])", "Returns a random DOUBLE, evenly spread from 0 to just under 1."+seeding, "rand() < 1", "true"),
			Traits: function.Volatile, Resolve: resolveRandom, Kernel: randomKernel((*rand.Rand).Float64),
		},
		&function.Scalar{
			Info:   info("randn", "randn([seed])", "Returns a random DOUBLE from the standard normal distribution."+seeding, "abs(randn(7)) < 10", "true"),
			Traits: function.Volatile, Resolve: resolveRandom, Kernel: randomKernel((*rand.Rand).NormFloat64),
		},
	)
}

func resolveRandom(env *function.Env, args []function.Arg) (function.Signature, error) {
	sig, err := function.Optional(types.Double, 0, types.BigInt)(env, args)
	if err != nil || len(args) == 0 {
		return sig, err
	}
	if t := args[0].Type; !t.IsInteger() && t.Kind != types.KindNull {
		return sig, function.WrongType(args, 0, "an integer")
	}
	return sig, function.CheckConstant(args, 0)
}

func randomKernel(draw func(*rand.Rand) float64) function.Maker {
	return func(call *function.Call) (function.Kernel, error) {
		seed := rand.Uint64()
		if len(call.Args) > 0 {
			seed = uint64(call.Args[0].Const.Int())
		}
		source := rand.New(rand.NewPCG(vector.Mix(seed), vector.Mix(uint64(call.Env.Executor))))
		return func(_ []*vector.Vector, out *vector.Vector) error {
			result := vector.Values[float64](out)
			for i := range result {
				result[i] = draw(source)
			}
			return nil
		}, nil
	}
}
