package simd

import (
	"encoding/binary"
	"sync"
	"unsafe"
)

const bigEndianSlack = 16

// bigEndianPlan says where the eight values of a group lie, for one width.
type bigEndianPlan struct {
	shuffle [8][8]byte // the bytes of each value, last first, from the start of its pair
	shift   [8]uint64  // the bits before each value in its first byte
	pairs   [4]int     // the byte at which each pair starts
}

var bigEndianPlans = sync.OnceValue(func() *[65]bigEndianPlan {
	var plans [65]bigEndianPlan
	for width := range plans {
		p := &plans[width]
		for i := range p.shift {
			p.pairs[i/2], p.shift[i] = i&^1*width/8, uint64(i*width%8)
			for b := range 8 {
				p.shuffle[i][b] = byte(i*width/8 - p.pairs[i/2] + 7 - b)
			}
		}
	}
	return &plans
})

// UnpackBigEndian fills out with values of 1 to 57 or of 64 bits, packed from the
// highest bit down, and undoes their zigzag encoding if they have one. Bits that
// do not fit T are dropped. src must go on for 16 bytes after the values.
func UnpackBigEndian[T int32 | int64](out []T, src []byte, width int, zigzag bool) {
	var sign uint64
	if zigzag {
		sign = 1
	}
	if groups := len(out) >> 3; Accelerated && groups > 0 {
		_ = src[groups*width+bigEndianSlack-1]
		to, plan := (*byte)(unsafe.Pointer(&out[0])), &bigEndianPlans()[width].shuffle[0][0]
		if unsafe.Sizeof(out[0]) == 4 {
			bigEndianGroups32(to, &src[0], groups, width, sign, plan)
		} else {
			bigEndianGroups64(to, &src[0], groups, width, sign, plan)
		}
		out, src = out[8*groups:], src[groups*width:]
	}
	for i := range out {
		bit := i * width
		value := binary.BigEndian.Uint64(src[bit>>3:]) << (bit & 7) >> ((64 - width) & 63)
		out[i] = T(value>>sign ^ -(value & sign))
	}
}
