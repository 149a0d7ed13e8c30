package simd

import "unsafe"

// Prefetch starts loading words[row*stride] for each row into the cache.
func Prefetch(words []uint64, rows []int32, stride int) {
	prefetch(unsafe.SliceData(words), rows, 8*stride)
}

//go:noescape
func prefetch(words *uint64, rows []int32, strideBytes int)
