package types

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func bigOf(v Int128) *big.Int {
	n := new(big.Int).Lsh(big.NewInt(v.Hi), 64)
	return n.Add(n, new(big.Int).SetUint64(v.Lo))
}

func bigPower(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

func ratOf(v Int128, scale int) *big.Rat { return new(big.Rat).SetFrac(bigOf(v), bigPower(scale)) }

// randomDecimal favours words of all zeros or all ones, which reach the rare steps of long division.
func randomDecimal(r *rand.Rand) Int128 {
	word := func() uint64 { return []uint64{0, 1, math.MaxUint64, 1 << 63, r.Uint64(), r.Uint64()}[r.IntN(6)] }
	v := Int128{Lo: word(), Hi: int64(word() >> (2 + r.IntN(62)))}
	if r.IntN(2) == 0 {
		_, v = v.QuoRem(Pow10(1 + r.IntN(MaxPrecision)))
	}
	return v.negatedIf(r.IntN(2) == 0)
}

func TestDecimalArithmeticIsExact(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		a, b := randomDecimal(r), randomDecimal(r)
		sa, sb, scale := r.IntN(39), r.IntN(39), r.IntN(39)
		x, y := ratOf(a, sa), ratOf(b, sb)
		check := func(op string, exact *big.Rat) func(Int128, bool) {
			want, _ := new(big.Int).SetString(new(big.Rat).Mul(exact, ratOf(Pow10(scale), 0)).FloatString(0), 10)
			return func(got Int128, ok bool) {
				if fits := want.CmpAbs(bigPower(38)) < 0; ok != fits || ok && bigOf(got).Cmp(want) != 0 {
					t.Fatalf("%v@%d %s %v@%d at scale %d = %v, %v; want %v", a, sa, op, b, sb, scale, got, ok, want)
				}
			}
		}
		check("rescale", x)(Rescale(a, sa, scale))
		check("+", new(big.Rat).Add(x, y))(AddDecimals(a, sa, b, sb, scale))
		check("*", new(big.Rat).Mul(x, y))(MulDecimals(a, sa, b, sb, scale))
		text := AppendDecimal(nil, a, sa)
		parsed, status := ParseDecimal(text, MaxPrecision, scale)
		check("parse", x)(parsed, status == Parsed)
		f, _ := x.Float64()
		if string(text) != x.FloatString(sa) || DecimalToFloat(a, sa) != f || CompareDecimals(a, sa, b, sb) != x.Cmp(y) {
			t.Fatalf("%v@%d is wrong as text (%s), as a double or against %v@%d", a, sa, text, b, sb)
		}
		if b.IsZero() {
			continue
		}
		quo := new(big.Rat).Quo(x, y)
		check("/", quo)(DivDecimals(a, sa, b, sb, scale))
		whole := new(big.Rat).SetInt(new(big.Int).Quo(quo.Num(), quo.Denom()))
		check("%", new(big.Rat).Sub(x, whole.Mul(whole, y)))(RemDecimals(a, sa, b, sb, scale))
	}
}

func TestRoundingModes(t *testing.T) {
	inputs := []int64{25, 35, -25, 21, -21}
	for mode, want := range map[Rounding][]int64{
		HalfUp: {3, 4, -3, 2, -2}, HalfEven: {2, 4, -2, 2, -2}, Floor: {2, 3, -3, 2, -3},
		Ceiling: {3, 4, -2, 3, -2}, Truncate: {2, 3, -2, 2, -2},
	} {
		for i, n := range inputs {
			if got, _ := RescaleWith(Int128Of(n), 1, 0, mode); got != Int128Of(want[i]) {
				t.Errorf("mode %d rounds %d tenths to %v, want %d", mode, n, got, want[i])
			}
		}
	}
}

func TestDecimalResultTypes(t *testing.T) {
	for _, c := range []struct{ got, want Type }{
		{DecimalAddType(Decimal(3, 2), Decimal(4, 3)), Decimal(5, 3)},
		{DecimalAddType(Decimal(38, 18), Decimal(38, 18)), Decimal(38, 17)},
		{DecimalMulType(Decimal(3, 2), Decimal(2, 1)), Decimal(6, 3)},
		{DecimalMulType(Decimal(38, 18), Decimal(38, 18)), Decimal(38, 6)},
		{DecimalDivType(Decimal(2, 1), Decimal(1, 0)), Decimal(7, 6)},
		{DecimalDivType(Decimal(38, 10), IntValue(Int, 3).MinimalDecimal()), Decimal(38, 10)},
		{DecimalRemType(Decimal(10, 1), Decimal(3, 2)), Decimal(3, 2)},
	} {
		if !c.got.Equal(c.want) {
			t.Errorf("got %v, want %v", c.got, c.want)
		}
	}
}

func TestDecimalLiterals(t *testing.T) {
	for text, want := range map[string]string{
		"1.50": "1.50 decimal(3,2)", "0.001": "0.001 decimal(3,3)", "-007": "-7 decimal(1,0)",
		"1.2e3": "1200 decimal(4,0)", "12e-3": "0.012 decimal(3,3)", "0": "0 decimal(1,0)",
		"1e38": "NULL void", "1e-39": "NULL void", "1e999999999999": "NULL void", ".": "NULL void",
	} {
		v, err := ParseDecimalLiteral(text)
		if got := v.String() + " " + v.Type.String(); got != want || (err != nil) != v.IsNull() {
			t.Errorf("%s = %s, %v; want %s", text, got, err, want)
		}
	}
}
