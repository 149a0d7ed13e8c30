package simd

// Widen copies values to out, which is at least as long.
func Widen(out []int64, values []int32) {
	out = out[:len(values)]
	done := 0
	if Accelerated && len(values) >= 8 {
		widenGroups(&out[0], &values[0], len(values)/8)
		done = len(values) &^ 7
	}
	for i := done; i < len(values); i++ {
		out[i] = int64(values[i])
	}
}
