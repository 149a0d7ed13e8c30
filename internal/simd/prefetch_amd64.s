#include "textflag.h"

// func PrefetchBytes(data []byte, rows []int32, stride int)
TEXT ·PrefetchBytes(SB), NOSPLIT, $0-56
	MOVQ data_base+0(FP), AX
	MOVQ rows_base+24(FP), BX
	MOVQ rows_len+32(FP), CX
	MOVQ stride+48(FP), DX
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
