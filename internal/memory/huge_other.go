//go:build !linux

package memory

// Without transparent huge pages, every block lives in the Go heap.

func mapHuge(int) (block, mapping []byte) { return nil, nil }

func unmap([]byte) {}

func adviseHuge([]byte) {}
