package simd

import "encoding/binary"

const (
	maxVectorWidth = 25 // with up to 7 bits before it, a value fits a 32-bit lane
	unpackSlack    = 32
)

// Unpack fills out with values of width bits, at most 32, packed from the
// lowest bit up and starting at the given bit of src, which must hold them all.
// It returns the greatest, taken as unsigned.
func Unpack(out []int32, src []byte, bit, width int) (greatest uint32) {
	if width == 0 {
		clear(out)
		return 0
	}
	src, bit = src[bit>>3:], bit&7
	if !Accelerated || width > maxVectorWidth || len(out) < 8 || len(src) < unpackSlack {
		return unpackGo(out, src, bit, width)
	}
	groups := len(out) >> 3
	if groups*width+unpackSlack > len(src) {
		groups = min(groups, (len(src)-unpackSlack)/width+1)
	}
	greatest = unpackGroups(&out[0], &src[0], groups, bit, width)
	if 8*groups < len(out) {
		greatest = max(greatest, unpackGo(out[8*groups:], src[groups*width:], bit, width))
	}
	return greatest
}

func unpackGo(out []int32, src []byte, bit, width int) (greatest uint32) {
	mask := uint32(uint64(1)<<width - 1)
	for i := range out {
		value := uint32(LoadBits(src, bit)) & mask
		out[i], greatest = int32(value), max(greatest, value)
		bit += width
	}
	return greatest
}

// LoadBits returns at least 57 bits of src from the given one on, with zeros past its end.
func LoadBits(src []byte, bit int) uint64 {
	src = src[bit>>3:]
	if len(src) < 8 {
		var padded [8]byte
		copy(padded[:], src)
		src = padded[:]
	}
	return binary.LittleEndian.Uint64(src) >> (bit & 7)
}
