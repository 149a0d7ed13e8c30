package vector

import (
	"bytes"
	"math"
	"testing"

	"github.com/joinsql/joinsql/types"
)

func TestPackedValuesComeBackAndKeepTheirOrder(t *testing.T) {
	double := func(f float64) types.Value { return types.FloatValue(types.Double, f) }
	list := func(items ...types.Value) types.Value { return types.NestedValue(types.Array(types.String), items) }
	text, wide := types.StringValue, types.Decimal(30, 0)
	for _, values := range [][]types.Value{
		{types.IntValue(types.Int, -5), types.IntValue(types.Int, 0), types.IntValue(types.Int, 256)},
		{types.IntValue(wide, -1), types.IntValue(wide, 1), types.DecimalValue(wide, types.Pow10(25))},
		{double(math.Inf(-1)), double(-1), double(math.Copysign(0, -1)), double(0), double(math.Inf(1)), double(math.NaN())},
		{text(""), text("\x00"), text("\x00\x00a"), text("\x01"), text("a"), text("a\x00"), text("a string that is long")},
		{list(), list(types.NullOf(types.String)), list(text("a")), list(text("a"), text("")), list(text("a\x00"))},
	} {
		typ := values[0].Type
		v, back := FromValues(typ, append(values, types.NullOf(typ))...), New(typ)
		for i := range v.Len() {
			if rest := back.AppendUnpacked(v.AppendPacked(nil, i)); len(rest) > 0 || !back.Value(i).Identical(v.Value(i)) {
				t.Errorf("%s came back as %s", v.Value(i), back.Value(i))
			}
			for j := range v.Len() {
				if got, want := bytes.Compare(v.AppendKey(nil, i), v.AppendKey(nil, j)), Compare(v, i, v, j); got != want {
					t.Errorf("the keys of %s and %s compare as %d, want %d", v.Value(i), v.Value(j), got, want)
				}
			}
		}
	}
}
