package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// unpackGroups emits the bit-unpacker. Eight values take width bytes, so one
// shuffle, shift and mask serves every group; each half of the vector is loaded
// from the byte where its four values start.
func unpackGroups() {
	lanes := GLOBL("unpackLanes", RODATA|NOPTR)
	for i := range 8 {
		DATA(4*i, U32(i%4))
	}

	TEXT("unpackGroups", NOSPLIT, "func(out *int32, src *byte, groups, bit, width int) uint32")
	Pragma("noescape")
	out, src := Load(Param("out"), GP64()), Load(Param("src"), GP64())
	groups, bit, width := GP64(), GP64(), GP64()
	Load(Param("groups"), groups)
	Load(Param("bit"), bit)
	Load(Param("width"), width)

	Comment("The bit at which each value starts, within its half")
	upper, upperBit := GP64(), GP64()
	LEAQ(Mem{Base: bit, Index: width, Scale: 4}, upper)
	MOVQ(upper, upperBit)
	SHRQ(Imm(3), upper)
	ANDQ(Imm(7), upperBit)
	widths, starts, shifts := splat(width.As32()), splat(bit.As32()), YMM()
	VPBLENDD(Imm(0xf0), splat(upperBit.As32()), starts, starts)
	VPMULLD(lanes, widths, shifts)
	VPADDD(shifts, starts, starts)

	shuffle, mask, greatest, values := YMM(), YMM(), YMM(), YMM()
	VPAND(splatConstant(7), starts, shifts)
	VPSRLD(Imm(3), starts, shuffle)
	VPMULLD(splatConstant(0x01010101), shuffle, shuffle)
	VPADDD(splatConstant(0x03020100), shuffle, shuffle)
	one := splatConstant(1)
	VPSLLVD(widths, one, mask)
	VPSUBD(one, mask, mask)
	VPXOR(greatest, greatest, greatest)

	Label("group")
	VMOVDQU(Mem{Base: src}, values.AsX())
	VINSERTI128(Imm(1), Mem{Base: src, Index: upper, Scale: 1}, values, values)
	VPSHUFB(shuffle, values, values)
	VPSRLVD(shifts, values, values)
	VPAND(mask, values, values)
	VMOVDQU(values, Mem{Base: out})
	VPMAXUD(values, greatest, greatest)
	ADDQ(width, src)
	ADDQ(Imm(32), out)
	DECQ(groups)
	JNZ(LabelRef("group"))

	VEXTRACTI128(Imm(1), greatest, values.AsX())
	VPMAXUD(values.AsX(), greatest.AsX(), greatest.AsX())
	for _, swap := range []uint64{0x4e, 0xb1} {
		VPSHUFD(Imm(swap), greatest.AsX(), values.AsX())
		VPMAXUD(values.AsX(), greatest.AsX(), greatest.AsX())
	}
	result := GP32()
	VMOVD(greatest.AsX(), result)
	Store(result, ReturnIndex(0))
	VZEROUPPER()
	RET()
}
