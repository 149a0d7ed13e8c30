package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func widenGroups() {
	TEXT("widenGroups", NOSPLIT, "func(out *int64, values *int32, groups int)")
	Pragma("noescape")
	out, values, groups := Load(Param("out"), GP64()), Load(Param("values"), GP64()), Load(Param("groups"), GP64())
	Label("group")
	for half := range 2 {
		VMOVDQU(vec(VPMOVSXDQ, Mem{Base: values, Disp: 16 * half}), Mem{Base: out, Disp: 32 * half})
	}
	ADDQ(Imm(32), values)
	ADDQ(Imm(64), out)
	DECQ(groups)
	JNZ(LabelRef("group"))
	VZEROUPPER()
	RET()
}
