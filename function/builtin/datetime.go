package builtin

import (
	"strings"

	"github.com/joinsql/joinsql/function"
	"github.com/joinsql/joinsql/function/cast"
	"github.com/joinsql/joinsql/internal/sqlerr"
	"github.com/joinsql/joinsql/types"
	"github.com/joinsql/joinsql/vector"
)

const datetimeOverflow sqlerr.Class = "DATETIME_OVERFLOW"

func datetimeFunctions(r *function.Registry) {
	clockFunctions(r)
	dateFieldFunctions(r)
	dateTruncFunctions(r)
	dateShiftFunctions(r)
	dateDistanceFunctions(r)
	dateTextFunctions(r)
	makeDatetimeFunctions(r)
	epochFunctions(r)
	zoneFunctions(r)
}

func clockFunctions(r *function.Registry) {
	clock := func(about function.Info, t types.Type) *function.Scalar {
		return strict(about, function.Fixed(t), function.Constant(func(call *function.Call) types.Value {
			now, _ := types.ParseSpecialDatetime("now", t, call.Env.Now.UnixMicro(), call.Env.Zone)
			return now
		}))
	}
	r.AddScalars(
		clock(info("current_date curdate", "current_date()", "Returns the date on which the query started, in the session's time zone.",
			"current_date() > DATE '2000-01-01'", "true"), types.Date),
		clock(info("current_timestamp now", "current_timestamp()", "Returns the time at which the query started.",
			"current_timestamp() = now()", "true"), types.Timestamp),
		clock(info("localtimestamp", "localtimestamp()", "Returns the session's wall-clock time at which the query started.",
			"typeof(localtimestamp())", "timestamp_ntz"), types.TimestampNTZ),
		strict(info("current_timezone", "current_timezone()", "Returns the session's time zone.", "current_timezone()", "UTC"),
			function.Fixed(types.String),
			function.Constant(func(call *function.Call) types.Value { return types.StringValue(call.Env.Zone.String()) })),
	)
}

// timestampFor returns the kind of timestamp that an argument of type t is taken as.
func timestampFor(t types.Type) types.Type {
	if t.Kind == types.KindTimestampNTZ {
		return t
	}
	return types.Timestamp
}

// nullUnlessANSI returns the error for bad input: the one that describe makes in ANSI mode, otherwise ErrNull.
func nullUnlessANSI(ansi bool, describe func() error) error {
	if ansi {
		return describe()
	}
	return function.ErrNull
}

// timestampInRange returns n, or an error unless it was in range.
func timestampInRange(n int64, ok bool) (int64, error) {
	if !ok {
		return 0, datetimeOverflow.New("the result is outside the range of timestamps")
	}
	return n, nil
}

// thenCast makes a kernel that computes a value of the middle type and casts it to the call's result type.
func thenCast(middle types.Type, maker function.Maker) function.Maker {
	return func(call *function.Call) (function.Kernel, error) {
		inner := *call
		inner.Result = middle
		first, err := maker(&inner)
		if err != nil {
			return nil, err
		}
		second, err := cast.Kernel(call.Env, middle, call.Result, call.Env.CastMode())
		half := []*vector.Vector{vector.New(middle)}
		return func(args []*vector.Vector, out *vector.Vector) error {
			half[0].Reset(out.Len())
			half[0].MergeNulls(out)
			if err := first(args, half[0]); err != nil {
				return err
			}
			return second(half, out)
		}, err
	}
}

// rememberByText spares a kernel from compiling the same pattern or name for every row.
func rememberByText[T any](compile func(string) (T, error)) func(string) (T, error) {
	const limit = 1024
	type entry struct {
		text  string
		value T
	}
	var last *entry
	known := map[string]*entry{}
	return func(text string) (T, error) {
		if last != nil && last.text == text {
			return last.value, nil
		}
		if last = known[text]; last != nil {
			return last.value, nil
		}
		text = strings.Clone(text) // it is borrowed from the batch
		value, err := compile(text)
		if err == nil {
			if len(known) == limit {
				clear(known)
			}
			last = &entry{text, value}
			known[text] = last
		}
		return value, err
	}
}

// checkingText is resolve for a function that compiles argument i. A constant
// there is checked at once; anything else makes the call one that can fail.
func checkingText[T any](resolve function.Resolver, i int, compile func(*function.Env, string) (T, error)) function.Resolver {
	return func(env *function.Env, args []function.Arg) (function.Signature, error) {
		sig, err := resolve(env, args)
		switch {
		case err != nil || i >= len(args):
		case args[i].Const == nil:
			sig.CanFail = true
		case !args[i].Const.IsNull():
			_, err = compile(env, args[i].Const.String())
		}
		return sig, err
	}
}
