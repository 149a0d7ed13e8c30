package simd

import (
	"math/rand/v2"
	"testing"
)

func TestUnpackBigEndian(t *testing.T) {
	src := make([]byte, 29*8+bigEndianSlack)
	_, _ = rand.NewChaCha8([32]byte{}).Read(src)
	for width := 1; width <= 64; width++ {
		if width == 58 {
			width = 64
		}
		for _, zigzag := range []bool{false, true} {
			wide, narrow := make([]int64, 29), make([]int32, 29)
			UnpackBigEndian(wide, src, width, zigzag)
			UnpackBigEndian(narrow, src, width, zigzag)
			for i := range wide {
				var want uint64
				for bit := i * width; bit < (i+1)*width; bit++ {
					want = want<<1 | uint64(src[bit/8]>>(7-bit%8)&1)
				}
				if zigzag {
					want = want>>1 ^ -(want & 1)
				}
				if wide[i] != int64(want) || narrow[i] != int32(want) {
					t.Fatalf("width %d, value %d: got %d and %d, want %d", width, i, wide[i], narrow[i], int64(want))
				}
			}
		}
	}
}
