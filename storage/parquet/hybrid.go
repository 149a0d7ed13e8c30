package parquet

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"

	"github.com/joinsql/joinsql/internal/simd"
	"github.com/joinsql/joinsql/vector"
)

// hybrid decodes runs of repeated and of bit-packed values: levels, dictionary codes and booleans.
type hybrid struct {
	data  []byte
	next  int // where the next run starts
	width int

	left   int // values in the current run
	packed bool
	bit    int    // of the next packed value
	value  uint32 // the repeated one
}

var errRuns = errors.New("its levels or codes are damaged")

// take returns how many of n values the current run has, after starting the next if need be.
func (h *hybrid) take(n int) (int, error) {
	for h.left == 0 {
		header, size := binary.Uvarint(h.data[h.next:])
		if size <= 0 || header > math.MaxUint32 {
			return 0, errRuns
		}
		h.next += size
		h.left, h.packed = int(header>>1), header&1 != 0
		room := len(h.data) - h.next
		if h.packed {
			size, h.bit, h.left = h.left*h.width, 8*h.next, 8*h.left
			if size > room { // some writers do not pad the last run
				size, h.left = room, 8*room/h.width
			}
		} else if size = (h.width + 7) / 8; size > room {
			return 0, errRuns
		} else {
			h.value = uint32(simd.LoadBits(h.data, 8*h.next) & (1<<(8*size) - 1))
		}
		h.next += size
	}
	return min(n, h.left), nil
}

func (h *hybrid) consume(n int) {
	h.left -= n
	h.bit += n * h.width
}

// read fills out, and returns the greatest value in it.
func (h *hybrid) read(out []int32) (greatest uint32, err error) {
	for len(out) > 0 {
		n, err := h.take(len(out))
		if err != nil {
			return 0, err
		}
		if h.packed {
			greatest = max(greatest, simd.Unpack(out[:n], h.data, h.bit, h.width))
		} else {
			greatest = max(greatest, h.value)
			repeat(out[:n], int32(h.value))
		}
		h.consume(n)
		out = out[n:]
	}
	return greatest, nil
}

func repeat(out []int32, value int32) {
	for ; len(out) >= 8; out = out[8:] {
		*(*[8]int32)(out) = [8]int32{value, value, value, value, value, value, value, value}
	}
	for i := range out {
		out[i] = value
	}
}

func (h *hybrid) skip(n int) error {
	for n > 0 {
		k, err := h.take(n)
		if err != nil {
			return err
		}
		h.consume(k)
		n -= k
	}
	return nil
}

// skipOnes skips n values and returns true if they are all in one run of ones.
func (h *hybrid) skipOnes(n int) bool {
	if k, err := h.take(n); err != nil || k < n || h.packed || h.value != 1 {
		return false
	}
	h.consume(n)
	return true
}

// readBits reads n values of one bit into out, which needs a word to spare, and counts the ones.
func (h *hybrid) readBits(out vector.Bitmap, n int) (ones int, err error) {
	clear(out)
	for at := 0; at < n; {
		k, err := h.take(min(n-at, 56))
		if err != nil || !h.packed && h.value > 1 {
			return 0, errRuns
		}
		word := -uint64(h.value)
		if h.packed {
			word = simd.LoadBits(h.data, h.bit)
		}
		word &= 1<<k - 1
		out[at>>6] |= word << (at & 63)
		out[at>>6+1] |= word >> (64 - at&63)
		ones += bits.OnesCount64(word)
		h.consume(k)
		at += k
	}
	return ones, nil
}

// fromBitPacked restates n levels in the deprecated BIT_PACKED encoding, which
// starts at the highest bit of each byte, as one bit-packed run.
func fromBitPacked(data []byte, n, width int) []byte {
	groups := (n + 7) / 8
	run := binary.AppendUvarint(nil, uint64(groups)<<1|1)
	start := len(run)
	run = append(run, make([]byte, groups*width)...)
	for from := range n * width {
		to := from - from%width + width - 1 - from%width
		run[start+to/8] |= data[from/8] >> (7 - from%8) & 1 << (to % 8)
	}
	return run
}
