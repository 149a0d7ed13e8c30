//go:build !amd64

package simd

import "runtime"

// PrefetchBytes loads data[row*stride] for each row into the cache. The loads are
// independent, so their misses overlap.
func PrefetchBytes(data []byte, rows []int32, stride int) {
	var sum byte
	for _, row := range rows {
		if i := int(row) * stride; uint(i) < uint(len(data)) {
			sum += data[i]
		}
	}
	runtime.KeepAlive(sum)
}

// PrefetchAddresses does nothing here, since Go cannot load from a bare address.
func PrefetchAddresses([]uint64) {}
