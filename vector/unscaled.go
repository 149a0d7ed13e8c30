package vector

import "github.com/joinsql/joinsql/types"

// Unscaled returns slot i of a flat vector of integers or decimals of any width.
func (v *Vector) Unscaled(i int) types.Int128 {
	if v.physical == types.PhysInt128 {
		return Values[types.Int128](v)[i]
	}
	return types.Int128Of(v.Int(i))
}

// SetUnscaled sets slot i of such a vector to as many bits of n as it holds.
func (v *Vector) SetUnscaled(i int, n types.Int128) {
	if v.physical == types.PhysInt128 {
		Values[types.Int128](v)[i] = n
	} else {
		v.SetInt(i, int64(n.Lo))
	}
}
