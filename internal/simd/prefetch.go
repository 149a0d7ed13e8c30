package simd

import "unsafe"

// Prefetch starts loading words[row*stride] for each row into the cache.
func Prefetch(words []uint64, rows []int32, stride int) {
	PrefetchBytes(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 8*len(words)), rows, 8*stride)
}
