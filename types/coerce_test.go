package types

import "testing"

func TestCommonAndComparisonTypes(t *testing.T) {
	type rule func(a, b Type, ansi bool) (Type, bool)
	for i, c := range []struct {
		rule         rule
		a, b         Type
		ansi, legacy string
	}{
		{Common, Null, Date, "date", "date"},
		{Common, Int, Float, "double", "float"},
		{Common, BigInt, Decimal(5, 2), "decimal(22,2)", "decimal(22,2)"},
		{Common, Decimal(38, 0), Decimal(5, 2), "decimal(38,0)", "decimal(38,0)"},
		{Common, Int, String, "bigint", "string"},
		{Common, Boolean, String, "boolean", ""},
		{Common, Date, TimestampNTZ, "timestamp_ntz", "timestamp_ntz"},
		{Common, Timestamp, TimestampNTZ, "timestamp", "timestamp"},
		{Common, Array(Int), Array(String), "array<bigint>", "array<string>"},
		{Common, Struct(Field{"a", Int}), Struct(Field{"b", Int}), "", ""},
		{Common, Int, Date, "", ""},
		{Comparison, Int, String, "bigint", "int"},
		{Comparison, Decimal(5, 2), String, "double", "double"},
		{Comparison, Date, String, "date", "date"},
		{Comparison, Boolean, Int, "", ""},
		{Equality, Boolean, Int, "", "int"},
	} {
		for ansi, want := range map[bool]string{true: c.ansi, false: c.legacy} {
			for _, operands := range [][2]Type{{c.a, c.b}, {c.b, c.a}} {
				if got, ok := c.rule(operands[0], operands[1], ansi); ok != (want != "") || ok && got.String() != want {
					t.Errorf("case %d: %v with ansi=%v gives %v, %v; want %q", i, operands, ansi, got, ok, want)
				}
			}
		}
	}
	if got, ok := CommonOf([]Type{Int, Date, String}, false); !ok || !got.Equal(String) {
		t.Errorf("a string among INT and DATE gives %v, %v", got, ok)
	}
}

func TestAllowedCasts(t *testing.T) {
	for _, c := range []struct {
		from, to                Type
		ansi, legacy, store, up bool
	}{
		{Int, BigInt, true, true, true, true},
		{Int, Decimal(9, 0), true, true, true, false},
		{String, Int, true, true, false, false},
		{Date, Int, false, true, false, false},
		{Int, Binary, false, true, false, false},
		{Double, DayTime, false, false, false, false},
		{Timestamp, Date, true, true, true, false},
		{Array(Int), String, true, true, false, false},
		{Array(Int), Array(String), true, true, true, true},
		{Array(Int), Map(Int, Int), false, false, false, false},
	} {
		got := [...]bool{CanCast(c.from, c.to, CastANSI), CanCast(c.from, c.to, CastLegacy), CanCast(c.from, c.to, CastStore), CanUpCast(c.from, c.to)}
		if want := [...]bool{c.ansi, c.legacy, c.store, c.up}; got != want {
			t.Errorf("%v to %v: got %v, want %v", c.from, c.to, got, want)
		}
	}
}
