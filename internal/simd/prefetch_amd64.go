package simd

// PrefetchBytes starts loading data[row*stride] for each row into the cache.
//
//go:noescape
func PrefetchBytes(data []byte, rows []int32, stride int)

// PrefetchAddresses starts loading each address into the cache. An invalid one is ignored.
//
//go:noescape
func PrefetchAddresses(addresses []uint64)
