package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	window   = 512 // bytes of input whose steps are computed at once
	moveSize = 32  // bytes that every common tag moves
)

// The parts of the table: four arrays of 32 bits indexed by tag, then for each
// offset up to 16 the shuffle that repeats that many bytes over 64.
const (
	offsetMasks = 1024 * iota
	offsetHighs
	leastOffsets // below this, the tag is not a plain move
	lengths
	patterns
)

func snappyTable() Mem {
	table := GLOBL("snappyTable", RODATA|NOPTR)
	for part := offsetMasks; part < patterns; part += 1024 {
		for tag := 0; tag < 256; tag += 2 {
			DATA(part+4*tag, U64(tagEntry(tag, part)|tagEntry(tag+1, part)<<32))
		}
	}
	for offset := range 17 {
		for word := range 8 {
			var bytes uint64
			for i := range 8 {
				bytes |= uint64((8*word+i)%max(offset, 1)) << (8 * i)
			}
			DATA(patterns+64*offset+8*word, U64(bytes))
		}
	}
	return table
}

func tagEntry(tag, part int) uint64 {
	var mask, high, least int
	length := tag>>2 + 1
	switch tag & 3 {
	case 1:
		length = tag>>2&7 + 4
		mask, high, least = 0xff, tag>>5<<8, length
	case 2:
		mask, least = 0xffff, length
	}
	if length > moveSize || tag&3 == 3 {
		least = math.MaxInt32
	}
	return uint64([]int{mask, high, least, length}[part/1024])
}

// snappy holds the registers of the decoder.
type snappy struct {
	table, base, op, opLimit, ip, ipLimit reg.GPVirtual
	steps, windowEnd                      reg.GPVirtual
	tag, step, offset, length, from       reg.GPVirtual
}

// snappyTags emits the Snappy decoder. What bounds a decoder of short tags is
// the chain from one tag to the next, so the step that every input byte would
// make as a tag is first computed with vectors, which leaves one load and one
// add in the chain. A common tag, literal or copy, then takes no branch.
func snappyTags() {
	table := snappyTable()
	TEXT("snappyTags", 0, "func(dst *byte, d, dLimit int, src *byte, s, sLimit int) (newD, newS int)")
	Pragma("noescape")
	k := snappy{
		table: address(table), base: GP64(), op: GP64(), opLimit: GP64(), ip: GP64(), ipLimit: GP64(),
		steps: GP64(), windowEnd: GP64(), tag: GP64(), step: GP64(), offset: GP64(), length: GP64(), from: GP64(),
	}
	pointers := func(base reg.GPVirtual, name, position string, p, limit reg.GPVirtual) {
		Load(Param(name), base)
		Load(Param(position), p)
		Load(Param(position+"Limit"), limit)
		ADDQ(base, p)
		ADDQ(base, limit)
	}
	pointers(k.base, "dst", "d", k.op, k.opLimit)
	pointers(k.from, "src", "s", k.ip, k.ipLimit)

	k.computeSteps()
	k.commonTag()
	k.rareTag()

	Label("done")
	SUBQ(k.base, k.op)
	Store(k.op, Return("newD"))
	SUBQ(Load(Param("src"), k.from), k.ip)
	Store(k.ip, Return("newS"))
	VZEROUPPER()
	RET()
}

func (k snappy) computeSteps() {
	steps := AllocLocal(window + 32)
	threes, sixBits, zero := splatConstant(0x03030303), splatConstant(0x3f3f3f3f), splatConstant(0)
	ones := splatConstant(0x01010101)

	Label("window")
	CMPQ(k.ip, k.ipLimit)
	JAE(LabelRef("done"))
	LEAQ(Mem{Base: k.ip, Disp: window}, k.windowEnd)
	CMPQ(k.windowEnd, k.ipLimit)
	CMOVQHI(k.ipLimit, k.windowEnd)
	LEAQ(steps.Offset(31), k.steps)
	ANDQ(I8(-32), k.steps)
	SUBQ(k.ip, k.steps)
	MOVQ(k.ip, k.from)

	Comment("A literal steps by tag>>2 + 2, a copy by its kind + 1")
	Label("steps")
	tags, kinds, literal := YMM(), YMM(), YMM()
	VMOVDQU(Mem{Base: k.from}, tags)
	VPAND(threes, tags, kinds)
	VPCMPEQB(zero, kinds, literal)
	VPSRLW(Imm(2), tags, tags)
	VPAND(sixBits, tags, tags)
	VPADDB(ones, tags, tags)
	VPAND(literal, tags, tags)
	VPADDB(ones, kinds, kinds)
	VPADDB(kinds, tags, tags)
	VMOVDQU(tags, Mem{Base: k.steps, Index: k.from, Scale: 1})
	ADDQ(Imm(32), k.from)
	CMPQ(k.from, k.windowEnd)
	JB(LabelRef("steps"))
}

func (k snappy) entry(part int) Mem { return Mem{Base: k.table, Index: k.tag, Scale: 4, Disp: part} }

func (k snappy) commonTag() {
	Label("tag")
	MOVBLZX(Mem{Base: k.steps, Index: k.ip, Scale: 1}, k.step.As32())
	MOVBLZX(Mem{Base: k.ip}, k.tag.As32())
	MOVWLZX(Mem{Base: k.ip, Disp: 1}, k.offset.As32())
	ANDL(k.entry(offsetMasks), k.offset.As32())
	ADDL(k.entry(offsetHighs), k.offset.As32())
	MOVL(k.entry(lengths), k.length.As32())
	MOVQ(k.op, k.from)
	SUBQ(k.offset, k.from)
	CMPQ(k.from, k.base)
	JB(LabelRef("done"))
	CMPL(k.offset.As32(), k.entry(leastOffsets))
	JB(LabelRef("rare"))
	LEAQ(Mem{Base: k.ip, Disp: 1}, k.offset)
	TESTB(Imm(3), k.tag.As8())
	CMOVQEQ(k.offset, k.from)
	k.move(Mem{Base: k.from}, moveSize, moveSize)
	k.advance()
}

// move copies size bytes to the output, in order, in pieces of 16 or 32.
func (k snappy) move(from Mem, size, piece int) {
	for at := 0; at < size; at += piece {
		v := YMM()
		if piece == 16 {
			v = XMM()
		}
		VMOVDQU(from.Offset(at), v)
		VMOVDQU(v, Mem{Base: k.op, Disp: at})
	}
}

func (k snappy) advance() {
	ADDQ(k.step, k.ip)
	ADDQ(k.length, k.op)
	CMPQ(k.op, k.opLimit)
	JAE(LabelRef("done"))
	CMPQ(k.ip, k.windowEnd)
	JB(LabelRef("tag"))
	JMP(LabelRef("window"))
}

func (k snappy) rareTag() {
	Label("rare")
	TESTB(Imm(3), k.tag.As8())
	JZ(LabelRef("literal"))
	Comment("An offset of 0 is damage, or stands for one of four bytes")
	TESTL(k.offset.As32(), k.offset.As32())
	JZ(LabelRef("done"))
	CMPL(k.offset.As32(), Imm(16))
	JA(LabelRef("far"))
	pattern, repeated := YMM(), YMM()
	VBROADCASTI128(Mem{Base: k.from}, pattern)
	SHLL(Imm(6), k.offset.As32())
	for at := 0; at < 64; at += 32 {
		VPSHUFB(Mem{Base: k.table, Index: k.offset, Scale: 1, Disp: patterns + at}, pattern, repeated)
		VMOVDQU(repeated, Mem{Base: k.op, Disp: at})
	}
	k.advance()

	Label("far")
	k.move(Mem{Base: k.from}, 64, 16)
	k.advance()

	Label("literal")
	CMPL(k.length.As32(), Imm(60))
	JA(LabelRef("done"))
	k.move(Mem{Base: k.ip, Disp: 1}, 64, 32)
	k.advance()
}
