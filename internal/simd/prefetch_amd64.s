#include "textflag.h"

// func prefetch(words *uint64, rows []int32, strideBytes int)
TEXT ·prefetch(SB), NOSPLIT, $0-40
	MOVQ words+0(FP), AX
	MOVQ rows_base+8(FP), BX
	MOVQ rows_len+16(FP), CX
	MOVQ strideBytes+32(FP), DX
	TESTQ CX, CX
	JZ   done

loop:
	MOVLQSX    (BX), SI
	IMULQ      DX, SI
	PREFETCHT0 (AX)(SI*1)
	ADDQ       $4, BX
	DECQ       CX
	JNZ        loop

done:
	RET
