package orc

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math/bits"

	"github.com/joinsql/joinsql/storage"
	"github.com/joinsql/joinsql/types"
	"github.com/joinsql/joinsql/vector"
)

type booleanDecoder struct{ runs bitRuns }

func (d *booleanDecoder) start(s *stripeSource, n *node) error {
	d.runs.start(&s.in, s.layouts[n.id].streams[dataStream])
	return nil
}

func (d *booleanDecoder) read(out *vector.Vector, n int) error {
	bitmap, _, err := d.runs.read(n)
	if err != nil {
		return err
	}
	out.Reset(n)
	values := vector.Values[uint8](out)
	for i := range values {
		values[i] = uint8(bitmap.Bit(i))
	}
	return nil
}

type byteDecoder struct{ runs byteRuns }

func (d *byteDecoder) start(s *stripeSource, n *node) error {
	d.runs.start(&s.in, s.layouts[n.id].streams[dataStream])
	return nil
}

func (d *byteDecoder) read(out *vector.Vector, n int) error {
	out.Reset(n)
	return d.runs.read(vector.Values[uint8](out))
}

type integerDecoder[T integer] struct {
	runs   integerRuns[T]
	hybrid bool // the values are days of that calendar
}

func (d *integerDecoder[T]) start(s *stripeSource, n *node) error {
	d.runs.start(s, n, dataStream, true)
	d.hybrid = n.kind == kindDate && !s.proleptic
	return nil
}

func (d *integerDecoder[T]) read(out *vector.Vector, n int) error {
	out.Reset(n)
	values := vector.Values[T](out)
	err := d.runs.read(values)
	if d.hybrid {
		for i, day := range values {
			if day < 0 {
				values[i] = T(storage.RebaseDay(int32(day)))
			}
		}
	}
	return err
}

type shortDecoder struct{ runs integerRuns[int32] }

func (d *shortDecoder) start(s *stripeSource, n *node) error {
	d.runs.start(s, n, dataStream, true)
	return nil
}

func (d *shortDecoder) read(out *vector.Vector, n int) error {
	values, err := d.runs.next(n)
	out.Reset(n)
	vector.Convert(vector.Values[int16](out), values)
	return err
}

type floatDecoder struct{ data stream }

func (d *floatDecoder) start(s *stripeSource, n *node) error {
	d.data.start(&s.in, s.layouts[n.id].streams[dataStream])
	return nil
}

func (d *floatDecoder) read(out *vector.Vector, n int) error {
	data, err := d.data.take(n * out.Physical().Width())
	out.Reset(n)
	copy(vector.Values[uint8](out), data)
	return err
}

// decimalDecoder reads varints, each of which has a scale of its own.
type decimalDecoder struct {
	digits stream
	scales integerRuns[int32]
}

// maxDecimalBytes is the length of a varint of 128 bits.
const maxDecimalBytes = 19

var errDecimal = errors.New("a value does not fit its DECIMAL type")

func (d *decimalDecoder) start(s *stripeSource, n *node) error {
	d.digits.start(&s.in, s.layouts[n.id].streams[dataStream])
	d.scales.start(s, n, secondaryStream, true)
	return nil
}

func (d *decimalDecoder) read(out *vector.Vector, n int) error {
	scales, err := d.scales.next(n)
	data, fetchErr := d.digits.peek(n * maxDecimalBytes)
	if err := cmp.Or(err, fetchErr); err != nil {
		return err
	}
	out.Reset(n)
	t, left := out.Type(), len(data)
	var narrow []int64
	var limit int64 // zero for a wide type, so that no value takes the short way
	if out.Physical() == types.PhysInt64 {
		narrow, limit = vector.Values[int64](out), types.Pow10Int64(int(t.Precision))
	}
	for i, scale := range scales {
		if value, size := shortVarint(data); size <= len(data) && scale == int32(t.Scale) && -limit < value && value < limit {
			narrow[i], data = value, data[size:]
			continue
		}
		value, size := wideVarint(data)
		if size == 0 || scale < -types.MaxPrecision || scale > 2*types.MaxPrecision {
			return errMalformed
		}
		value, ok := types.Rescale(value, int(scale), int(t.Scale))
		if !ok || !value.FitsPrecision(int(t.Precision)) {
			return errDecimal
		}
		out.SetUnscaled(i, value)
		data = data[size:]
	}
	d.digits.position += left - len(data)
	return nil
}

// shortVarint decodes a signed varint without a branch. If it has more than 8 bytes, the size is past data.
func shortVarint(data []byte) (value int64, size int) {
	const continues = 0x8080808080808080
	if len(data) < 8 {
		return 0, len(data) + 1
	}
	word := binary.LittleEndian.Uint64(data)
	ends := ^word & continues
	if ends == 0 {
		return 0, len(data) + 1
	}
	word &= (ends ^ (ends - 1)) &^ continues
	word = word&0x007f007f007f007f | word&0x7f007f007f007f00>>1
	word = word&0x00003fff00003fff | word&0x3fff00003fff0000>>2
	word = word&0x000000000fffffff | word&0x0fffffff00000000>>4
	return unzigzag(word, true), bits.TrailingZeros64(ends)/8 + 1
}

// wideVarint decodes a signed varint of up to 128 bits. The size is 0 if there is none.
func wideVarint(data []byte) (value types.Int128, size int) {
	var low, high uint64
	for i, b := range data[:min(len(data), maxDecimalBytes)] {
		group, shift := uint64(b&0x7f), uint(7*i)
		low, high = low|group<<shift, high|group>>(64-shift)|group<<(shift-64) // a shift that wraps around gives 0
		if b < 0x80 && (i < maxDecimalBytes-1 || b < 4) {
			sign := -(low & 1)
			return types.Int128{Lo: (low>>1 | high<<63) ^ sign, Hi: int64(high>>1 ^ sign)}, i + 1
		}
	}
	return value, 0
}
