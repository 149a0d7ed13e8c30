package simd

// MaxFind is the most bytes that Find searches at once.
const MaxFind = 4096

// Positions is room for what Find finds.
type Positions [MaxFind + 8]uint16

// Find returns, in out, where data holds any of a set of bytes.
func Find(out *Positions, data []byte, set [4]byte) []uint16 {
	_ = out[len(data)+7]
	n, done := 0, 0
	if Accelerated && len(data) >= 64 {
		done = len(data) &^ 63
		n = findGroups(&out[0], &data[0], done, &set)
	}
	for i := done; i < len(data); i++ {
		if c := data[i]; c == set[0] || c == set[1] || c == set[2] || c == set[3] {
			out[n] = uint16(i)
			n++
		}
	}
	return out[:n]
}
