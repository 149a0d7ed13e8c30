package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestFind(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var out Positions
	for _, size := range []int{0, 1, 63, 64, 65, 1000, MaxFind} {
		for _, alphabet := range []int{4, 9, 256} {
			data := make([]byte, size)
			var want []uint16
			for i := range data {
				if data[i] = byte(random.IntN(alphabet)); data[i] < 4 {
					want = append(want, uint16(i))
				}
			}
			if got := Find(&out, data, [4]byte{0, 1, 2, 3}); !slices.Equal(got, want) {
				t.Errorf("%d bytes of %d values: got %v, want %v", size, alphabet, got, want)
			}
		}
	}
}
