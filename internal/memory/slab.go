package memory

import "unsafe"

// AllocateHuge returns size zero bytes of the Go heap that start on a huge
// page, so that even the first of them are quick to touch.
func AllocateHuge(size int) []byte {
	block := make([]byte, size+hugePage)
	adviseHuge(block)
	return block[-uintptr(unsafe.Pointer(&block[0]))&(hugePage-1):][:size:size]
}
