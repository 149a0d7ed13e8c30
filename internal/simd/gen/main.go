// Command gen writes the AVX2 kernels of package simd. It is a module of its
// own so that the product does not depend on avo.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("!purego")
	snappyTags()
	unpackGroups()
	Generate()
}

// splat returns a vector with a 32-bit register in each lane.
func splat(value reg.Register) reg.VecVirtual {
	v := YMM()
	VMOVD(value, v.AsX())
	VPBROADCASTD(v.AsX(), v)
	return v
}

// splatConstant returns a vector with a constant in each 32-bit lane.
func splatConstant(value uint32) reg.VecVirtual {
	r := GP32()
	MOVL(U32(value), r)
	return splat(r)
}

// address returns a register that points to m.
func address(m Mem) reg.GPVirtual {
	r := GP64()
	LEAQ(m, r)
	return r
}
