// Package simd holds the few kernels that are written in assembly, each with
// a twin in Go for other processors.
package simd
