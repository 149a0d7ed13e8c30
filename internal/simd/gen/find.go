package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func findGroups() {
	TEXT("findGroups", NOSPLIT, "func(out *uint16, data *byte, size int, set *[4]byte) int")
	Pragma("noescape")
	out, data, size := Load(Param("out"), GP64()), Load(Param("data"), GP64()), Load(Param("size"), GP64())
	set := Load(Param("set"), GP64())
	var wanted [4]reg.VecVirtual
	for i := range wanted {
		wanted[i] = vec(VPBROADCASTB, Mem{Base: set, Disp: i})
	}
	at, found := GP64(), GP64()
	XORQ(at, at)
	XORQ(found, found)

	Label("group")
	mask, upper := GP64(), GP64()
	for half, bits := range []reg.GPVirtual{mask, upper} {
		text := vec(load, Mem{Base: data, Index: at, Scale: 1, Disp: 32 * half})
		hits := vec(VPCMPEQB, text, wanted[0])
		for _, w := range wanted[1:] {
			hits = vec(or, hits, vec(VPCMPEQB, text, w))
		}
		VPMOVMSKB(hits, bits.As32())
	}
	SHLQ(Imm(32), upper)
	ORQ(upper, mask)
	next, count := address(Mem{Base: out, Index: found, Scale: 2}), GP64()
	POPCNTQ(mask, count)
	ADDQ(count, found)

	// Writing eight positions whether or not there are so many spares a branch that is hard to predict.
	Label("eight")
	for i := range 8 {
		position := GP64()
		TZCNTQ(mask, position)
		ADDQ(at, position)
		MOVW(position.As16(), Mem{Base: next, Disp: 2 * i})
		ANDQ(address(Mem{Base: mask, Disp: -1}), mask)
	}
	LEAQ(Mem{Base: next, Disp: 16}, next)
	JNZ(LabelRef("eight"))

	ADDQ(Imm(64), at)
	CMPQ(at, size)
	JB(LabelRef("group"))
	Store(found, ReturnIndex(0))
	VZEROUPPER()
	RET()
}
