//go:build !amd64

package simd

import "runtime"

// Prefetch loads words[row*stride] for each row into the cache. The loads are
// independent, so their misses overlap.
func Prefetch(words []uint64, rows []int32, stride int) {
	var sum uint64
	for _, row := range rows {
		if i := int(row) * stride; uint(i) < uint(len(words)) {
			sum += words[i]
		}
	}
	runtime.KeepAlive(sum)
}
