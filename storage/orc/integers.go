package orc

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/joinsql/joinsql/internal/simd"
	"github.com/joinsql/joinsql/vector"
)

const (
	shortestRun = 3
	longestRun  = 512
	// maxRunBytes is more than any run takes, with its header and patches.
	maxRunBytes = 8*longestRun + 512
)

// integer is what runs are decoded to. Higher bits are dropped.
type integer interface{ int32 | int64 }

// integerRuns decodes either version of the run-length encoding of integers.
type integerRuns[T integer] struct {
	stream
	signed, version2 bool
	pending          []T // of a run that did not fit
	run, batch       []T
}

// start begins one stream of a node.
func (r *integerRuns[T]) start(s *stripeSource, n *node, kind int, signed bool) {
	l := &s.layouts[n.id]
	r.stream.start(&s.in, l.streams[kind])
	r.signed, r.version2, r.pending = signed, l.encoding.version2(), nil
}

// next is read into memory of its own.
func (r *integerRuns[T]) next(n int) ([]T, error) {
	r.batch = vector.Sized(r.batch, n)
	return r.batch, r.read(r.batch)
}

func (r *integerRuns[T]) read(out []T) error {
	for {
		n := copy(out, r.pending)
		if out, r.pending = out[n:], r.pending[n:]; len(out) == 0 {
			return nil
		}
		data, err := r.peek(maxRunBytes)
		if len(data) < 2 {
			return cmp.Or(err, errTruncated)
		}
		if r.version2 {
			if n, size := decodeRoomyRuns(out, data, r.signed); n > 0 {
				out, r.position = out[n:], r.position+size
				continue
			}
		}
		var into []T
		if n = runLength(data, r.version2); n <= len(out) {
			into, out = out[:n], out[n:]
		} else {
			r.run = vector.Sized(r.run, n)
			into, r.pending = r.run, r.run
		}
		if n = decodeRun(into, data, r.signed, r.version2); n == 0 {
			return errMalformed
		}
		r.position += n
	}
}

// The kinds of run in version 2.
const (
	shortRepeat = iota
	direct
	patchedBase
	delta
)

// decodeRoomyRuns decodes repeats and direct runs for as long as out and data have room
// to overshoot them. Skewed columns alternate between the two every few values, and
// this spares each a loop of its own length. It returns the values and bytes that it took.
func decodeRoomyRuns[T integer](out []T, data []byte, signed bool) (n, size int) {
	const longestRepeat, margin = 10, 128
	for len(out)-n >= longestRepeat && len(data)-size >= margin {
		run := data[size:][:margin]
		switch header := int(run[0]); header >> 6 {
		case shortRepeat:
			width, to := header>>3+1, out[n:][:longestRepeat]
			v := T(unzigzag(bigEndian(run[1:], width), signed))
			to[0], to[1], to[2], to[3], to[4], to[5], to[6], to[7], to[8], to[9] = v, v, v, v, v, v, v, v, v, v
			n, size = n+header&7+shortestRun, size+1+width
		case direct:
			count, width := header&1<<8+int(run[1])+1, widths[header>>1&31]
			rounded, end := (count+7)&^7, size+2+(count*width+7)>>3
			if n+rounded > len(out) || end+margin > len(data) {
				return n, size
			}
			simd.UnpackBigEndian(out[n:n+rounded], data[size+2:], width, signed)
			n, size = n+count, end
		default:
			return n, size
		}
	}
	return n, size
}

func runLength(data []byte, version2 bool) int {
	switch {
	case !version2 && data[0] < 0x80:
		return int(data[0]) + shortestRun
	case !version2:
		return 0x100 - int(data[0])
	case data[0]>>6 == shortRepeat:
		return int(data[0]&7) + shortestRun
	}
	return int(data[0]&1)<<8 + int(data[1]) + 1
}

// decodeRun fills out with the run that starts data, and returns its size, or 0 if it is malformed.
func decodeRun[T integer](out []T, data []byte, signed, version2 bool) int {
	if !version2 {
		return decodeVersion1(out, data, signed)
	}
	switch data[0] >> 6 {
	case shortRepeat:
		size := int(data[0]>>3&7) + 1
		if size >= len(data) {
			return 0
		}
		repeat(out, T(unzigzag(bigEndian(data[1:], size), signed)))
		return 1 + size
	case direct:
		return unpack(out, data, 2, widths[data[0]>>1&31], signed)
	case patchedBase:
		return decodePatched(out, data)
	}
	return decodeDelta(out, data, signed)
}

// widths gives the bits that each code of five bits stands for.
var widths = [32]int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 26, 28, 30, 32, 40, 48, 56, 64}

func unzigzag(n uint64, signed bool) int64 {
	if signed {
		return int64(n>>1) ^ -int64(n&1)
	}
	return int64(n)
}

// bigEndian returns the first bytes of data, which has a stream's slack.
func bigEndian(data []byte, size int) uint64 {
	return binary.BigEndian.Uint64(data[:8]) >> (64 - 8*size)
}

// unpack fills out with the values of width bits at an offset in data. It returns where they end, or 0 if that is outside.
func unpack[T integer](out []T, data []byte, offset, width int, signed bool) int {
	end := offset + (len(out)*width+7)/8
	if end > len(data) {
		return 0
	}
	simd.UnpackBigEndian(out, data[offset:end+slack], width, signed)
	return end
}

func decodeVersion1[T integer](out []T, data []byte, signed bool) int {
	if data[0] < 0x80 {
		base, size := binary.Uvarint(data[2:])
		if size <= 0 {
			return 0
		}
		progress(out, T(unzigzag(base, signed)), T(int8(data[1])))
		return 2 + size
	}
	end := 1
	for i := range out {
		value, size := binary.Uvarint(data[end:])
		if size <= 0 {
			return 0
		}
		out[i], end = T(unzigzag(value, signed)), end+size
	}
	return end
}

func progress[T integer](out []T, value, step T) {
	for i := range out {
		out[i], value = value, value+step
	}
}

func decodeDelta[T integer](out []T, data []byte, signed bool) int {
	base, baseSize := binary.Uvarint(data[2:])
	step, stepSize := binary.Varint(data[2+max(baseSize, 0):])
	code, end := data[0]>>1&31, 2+baseSize+stepSize
	if baseSize <= 0 || stepSize <= 0 || code != 0 && len(out) < 2 {
		return 0
	}
	value := T(unzigzag(base, signed))
	if code == 0 {
		progress(out, value, T(step))
		return end
	}
	out[0], out[1], value = value, value+T(step), value+T(step)
	out, sign := out[2:], T(step>>63|1)
	end = unpack(out, data, end, widths[code], false)
	for i, magnitude := range out {
		value += sign * magnitude
		out[i] = value
	}
	return end
}

func decodePatched[T integer](out []T, data []byte) int {
	if len(data) < 4 {
		return 0
	}
	width, baseSize := widths[data[0]>>1&31], int(data[2]>>5)+1
	patchWidth, gapWidth := widths[data[2]&31], int(data[3]>>5)+1
	entry, _ := slices.BinarySearch(widths[:], patchWidth+gapWidth)
	end := unpack(out, data, 4+baseSize, width, false)
	if end == 0 || entry == len(widths) {
		return 0
	}
	var list [31]int64
	patches := list[:data[3]&31]
	if end = unpack(patches, data, end, widths[entry], false); end == 0 {
		return 0
	}
	var at uint64
	for _, patch := range patches {
		if at += uint64(patch) >> patchWidth; at >= uint64(len(out)) {
			return 0
		}
		out[at] |= T(patch & (1<<patchWidth - 1) << width)
	}
	base := bigEndian(data[4:], baseSize)
	if top := 8*baseSize - 1; bits.Len64(base) > top { // sign and magnitude
		base = -(base &^ (1 << top))
	}
	for i := range out {
		out[i] += T(base)
	}
	return end
}
