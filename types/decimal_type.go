package types

// minAdjustedScale is how many fraction digits a result keeps when it needs more than 38 digits.
const minAdjustedScale = 6

// DefaultDecimal is the type that a string becomes where any decimal is wanted.
var DefaultDecimal = Decimal(MaxPrecision, 18)

// BoundedDecimal returns DECIMAL(precision, scale) with both cut to 38.
func BoundedDecimal(precision, scale int) Type {
	return Decimal(min(precision, MaxPrecision), min(scale, MaxPrecision))
}

// AdjustedDecimal returns the type of a result that needs this precision and
// scale. Past 38 digits it gives up fraction digits, but keeps six.
func AdjustedDecimal(precision, scale int) Type {
	if precision <= MaxPrecision {
		return Decimal(precision, scale)
	}
	return Decimal(MaxPrecision, max(MaxPrecision-(precision-scale), min(scale, minAdjustedScale)))
}

// AsDecimal returns the decimal type that stands for t in decimal arithmetic.
func (t Type) AsDecimal() Type {
	switch t.Kind {
	case KindDecimal:
		return t
	case KindBoolean:
		return Decimal(1, 0)
	case KindTinyInt:
		return Decimal(3, 0)
	case KindSmallInt:
		return Decimal(5, 0)
	case KindInt:
		return Decimal(10, 0)
	case KindBigInt:
		return Decimal(20, 0)
	case KindFloat:
		return Decimal(14, 7)
	case KindDouble:
		return Decimal(30, 15)
	default:
		return DefaultDecimal
	}
}

// MinimalDecimal returns the type of an integer literal that meets a decimal
// in arithmetic or a comparison: it has only the digits that the literal needs.
func (v Value) MinimalDecimal() Type {
	if v.IsNull() || !v.Type.IsInteger() || v.Type.Kind == KindTinyInt {
		return v.Type.AsDecimal()
	}
	return Decimal(v.bits.Digits(), 0)
}

// WholeDigits returns how many digits a decimal type has before the point.
func (t Type) WholeDigits() int { return int(t.Precision) - int(t.Scale) }

// DecimalAddType returns the type of a + b and a - b.
func DecimalAddType(a, b Type) Type {
	scale := int(max(a.Scale, b.Scale))
	return AdjustedDecimal(max(a.WholeDigits(), b.WholeDigits())+scale+1, scale)
}

// DecimalMulType returns the type of a * b.
func DecimalMulType(a, b Type) Type {
	return AdjustedDecimal(int(a.Precision+b.Precision)+1, int(a.Scale+b.Scale))
}

// DecimalDivType returns the type of a / b.
func DecimalDivType(a, b Type) Type {
	scale := max(minAdjustedScale, int(a.Scale+b.Precision)+1)
	return AdjustedDecimal(a.WholeDigits()+int(b.Scale)+scale, scale)
}

// DecimalRemType returns the type of a % b.
func DecimalRemType(a, b Type) Type {
	scale := int(max(a.Scale, b.Scale))
	return AdjustedDecimal(min(a.WholeDigits(), b.WholeDigits())+scale, scale)
}

// widerDecimal returns the type that holds both a and b. Past 38 digits it gives up the fraction.
func widerDecimal(a, b Type) Type {
	whole := max(a.WholeDigits(), b.WholeDigits())
	scale := min(int(max(a.Scale, b.Scale)), MaxPrecision-whole)
	return Decimal(whole+scale, scale)
}
