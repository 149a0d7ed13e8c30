package main

import (
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// expand emits the kernel that spreads values of some 32-bit lanes each over
// the ones of a bitmap. Each group of bits selects a permutation, in which a
// negative index stands for NULL.
func expand(name string, lanes int) {
	group := 8 / lanes
	table := GLOBL(name+"Table", RODATA|NOPTR)
	bytesData(0, 8<<group, func(i int) int {
		valid, slot := uint(i/8), i%8/lanes
		if valid>>slot&1 == 0 {
			return 0x80
		}
		return bits.OnesCount(valid&(1<<slot-1))*lanes + i%lanes
	})

	TEXT(name, NOSPLIT, "func(out, dense *byte, valid *uint64, words int, null uint32)")
	Pragma("noescape")
	out, dense, valid := Load(Param("out"), GP64()), Load(Param("dense"), GP64()), Load(Param("valid"), GP64())
	words, null, permutations := Load(Param("words"), GP64()), splat(Load(Param("null"), GP32())), address(table)

	Label("word")
	word, ones := GP64(), GP64()
	MOVQ(Mem{Base: valid}, word)
	for i := range 64 / group {
		MOVQ(word, ones)
		ANDQ(U32(1<<group-1), ones)
		SHRQ(Imm(uint64(group)), word)
		order := vec(VPMOVSXBD, Mem{Base: permutations, Index: ones, Scale: 8})
		VMOVDQU(vec(blend, order, null, vec(VPERMD, Mem{Base: dense}, order)), Mem{Base: out, Disp: 32 * i})
		POPCNTQ(ones, ones)
		LEAQ(Mem{Base: dense, Index: ones, Scale: uint8(4 * lanes)}, dense)
	}
	ADDQ(U32(256*lanes), out)
	ADDQ(Imm(8), valid)
	DECQ(words)
	JNZ(LabelRef("word"))
	VZEROUPPER()
	RET()
}
