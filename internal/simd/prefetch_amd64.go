package simd

// PrefetchBytes starts loading data[row*stride] for each row into the cache.
//
//go:noescape
func PrefetchBytes(data []byte, rows []int32, stride int)
