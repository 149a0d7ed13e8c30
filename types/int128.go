package types

import (
	"math"
	"math/bits"
)

// Add returns a + b, wrapping on overflow.
func (a Int128) Add(b Int128) Int128 {
	lo, carry := bits.Add64(a.Lo, b.Lo, 0)
	return Int128{Lo: lo, Hi: a.Hi + b.Hi + int64(carry)}
}

// AddChecked returns a + b and whether it fit in 128 bits.
func (a Int128) AddChecked(b Int128) (sum Int128, ok bool) {
	sum = a.Add(b)
	return sum, (a.Hi^sum.Hi)&(b.Hi^sum.Hi) >= 0
}

// Sub returns a - b, wrapping on overflow.
func (a Int128) Sub(b Int128) Int128 {
	lo, borrow := bits.Sub64(a.Lo, b.Lo, 0)
	return Int128{Lo: lo, Hi: a.Hi - b.Hi - int64(borrow)}
}

// Mul returns a * b, wrapping on overflow.
func (a Int128) Mul(b Int128) Int128 {
	hi, lo := bits.Mul64(a.Lo, b.Lo)
	return Int128{Lo: lo, Hi: int64(hi) + a.Hi*int64(b.Lo) + b.Hi*int64(a.Lo)}
}

// MulInt64s returns the exact product of a and b.
func MulInt64s(a, b int64) Int128 {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return Int128{Lo: lo, Hi: int64(hi) - (a>>63)&b - (b>>63)&a}
}

// QuoRem returns a / b, rounded towards zero, and the remainder. b must not be zero.
func (a Int128) QuoRem(b Int128) (quo, rem Int128) {
	q, r := magnitude(a).quoRem(magnitude(b))
	return q.low().negatedIf(a.Hi^b.Hi < 0), r.low().negatedIf(a.Hi < 0)
}

// Neg returns -a.
func (a Int128) Neg() Int128 { return Int128{}.Sub(a) }

// Abs returns the absolute value of a.
func (a Int128) Abs() Int128 { return a.negatedIf(a.Hi < 0) }

func (a Int128) negatedIf(negate bool) Int128 {
	if negate {
		return a.Neg()
	}
	return a
}

// IsZero reports whether a is 0.
func (a Int128) IsZero() bool { return a == Int128{} }

// Sign returns -1, 0 or 1.
func (a Int128) Sign() int { return a.Compare(Int128{}) }

// Less reports whether a < b.
func (a Int128) Less(b Int128) bool { return a.Hi < b.Hi || a.Hi == b.Hi && a.Lo < b.Lo }

// Int64 returns the low 64 bits of a and whether they hold all of it.
func (a Int128) Int64() (n int64, ok bool) { return int64(a.Lo), a.Hi == int64(a.Lo)>>63 }

// FitsPrecision reports whether a has at most that many digits.
func (a Int128) FitsPrecision(precision int) bool {
	if a.Hi < 0 {
		a = a.Neg()
	}
	limit := powersOfTen[precision]
	return uint64(a.Hi) < uint64(limit.Hi) || a.Hi == limit.Hi && a.Lo < limit.Lo
}

// Digits returns the number of decimal digits in a; zero has one.
func (a Int128) Digits() int {
	n := 1
	for n <= MaxPrecision && !a.FitsPrecision(n) {
		n++
	}
	return n
}

func (a Int128) String() string { return string(AppendDecimal(nil, a, 0)) }

var powersOfTen = func() (powers [MaxPrecision + 1]Int128) {
	powers[0] = Int128Of(1)
	for i := 1; i < len(powers); i++ {
		powers[i] = powers[i-1].Mul(Int128Of(10))
	}
	return powers
}()

// Pow10 returns 10 to the power n, for n from 0 to 38.
func Pow10(n int) Int128 { return powersOfTen[n] }

// Pow10Int64 returns 10 to the power n, for n from 0 to 18.
func Pow10Int64(n int) int64 { return int64(powersOfTen[n].Lo) }

// AddExact returns a + b and whether it fit.
func AddExact(a, b int64) (sum int64, ok bool) {
	sum = a + b
	return sum, (a^sum)&(b^sum) >= 0
}

// SubExact returns a - b and whether it fit.
func SubExact(a, b int64) (difference int64, ok bool) {
	difference = a - b
	return difference, (a^b)&(a^difference) >= 0
}

// MulExact returns a * b and whether it fit.
func MulExact(a, b int64) (product int64, ok bool) { return MulInt64s(a, b).Int64() }

// IntegerRange returns the least and the greatest value of a physical type of at most 64 bits.
func (p Physical) IntegerRange() (least, greatest int64) {
	greatest = math.MaxInt64 >> (64 - 8*p.Width())
	return -greatest - 1, greatest
}
