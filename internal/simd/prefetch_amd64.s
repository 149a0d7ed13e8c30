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

// func PrefetchAddresses(addresses []uint64)
TEXT ·PrefetchAddresses(SB), NOSPLIT, $0-24
	MOVQ  addresses_base+0(FP), BX
	MOVQ  addresses_len+8(FP), CX
	TESTQ CX, CX
	JZ    done

loop:
	MOVQ       (BX), AX
	PREFETCHT0 (AX)
	ADDQ       $8, BX
	DECQ       CX
	JNZ        loop

done:
	RET
