package orc

import (
	"cmp"
	"slices"

	"github.com/joinsql/joinsql/internal/simd"
	"github.com/joinsql/joinsql/types"
	"github.com/joinsql/joinsql/vector"
)

// decoder reads the values of a node that are not NULL, forwards.
type decoder interface {
	start(s *stripeSource, n *node) error
	// read makes out, which it is always given, the next n values.
	read(out *vector.Vector, n int) error
}

// column reads a node with its NULLs. It keeps its memory from stripe to stripe.
type column struct {
	node     *node // or one of the same shape
	present  bitRuns
	nullable bool
	values   decoder

	dense, out *vector.Vector
	rows       []int32
}

func newColumn(n *node) *column {
	return &column{node: n, values: newDecoder(n), dense: vector.New(n.typ), out: vector.New(n.typ)}
}

func newDecoder(n *node) decoder {
	switch n.kind {
	case kindBoolean:
		return &booleanDecoder{}
	case kindByte:
		return &byteDecoder{}
	case kindShort:
		return &shortDecoder{}
	case kindInt, kindDate:
		return &integerDecoder[int32]{}
	case kindLong:
		return &integerDecoder[int64]{}
	case kindFloat, kindDouble:
		return &floatDecoder{}
	case kindDecimal:
		return &decimalDecoder{}
	case kindTimestamp, kindInstant:
		return &timestampDecoder{}
	case kindStruct:
		return &structDecoder{members: newMembers(n)}
	case kindList, kindMap:
		return &listDecoder{members: newMembers(n)}
	}
	return &stringDecoder{}
}

// sameShape reports whether a column of one node can read the other.
func sameShape(a, b *node) bool {
	return a == b || a.kind == b.kind && a.typ.Equal(b.typ) && slices.EqualFunc(a.children, b.children, sameShape)
}

func (c *column) start(s *stripeSource, n *node) error {
	if n.refusal != nil {
		return n.refusal
	}
	at := s.layouts[n.id].streams[presentStream]
	c.present.start(&s.in, at)
	c.nullable = at.length > 0
	return c.values.start(s, n)
}

// read returns the next n rows.
func (c *column) read(n int) (*vector.Vector, error) {
	if !c.nullable {
		return c.dense, c.values.read(c.dense, n)
	}
	valid, count, err := c.present.read(n)
	if err := cmp.Or(err, c.values.read(c.dense, count)); err != nil || count == n {
		return c.dense, err
	}
	c.spread(valid, n)
	return c.out, nil
}

// spread makes out n rows, with the dense values where valid has ones.
func (c *column) spread(valid vector.Bitmap, n int) {
	if dictionary, codes := c.dense.Dictionary(); dictionary != nil {
		simd.ExpandCodes(c.out.ResetDictionary(dictionary, n), codes, valid, int32(dictionary.Values.Len()-1))
		return
	}
	switch c.out.Reset(n); {
	case c.dense.Len() == 0:
	case c.out.Type().IsNested() || c.out.Physical() == types.PhysBytes:
		c.rows = vector.Sized(c.rows, n)
		simd.Expand(c.rows, vector.AllRows(c.dense.Len()), valid)
		c.out.Gather(c.dense, c.rows)
	default:
		expandSlots(c.out, c.dense, valid)
	}
	copy(c.out.MutableValidity(), valid)
}

func expandSlots(out, dense *vector.Vector, valid vector.Bitmap) {
	switch out.Physical().Width() {
	case 1:
		simd.Expand(vector.Values[int8](out), vector.Values[int8](dense), valid)
	case 2:
		simd.Expand(vector.Values[int16](out), vector.Values[int16](dense), valid)
	case 4:
		simd.Expand(vector.Values[int32](out), vector.Values[int32](dense), valid)
	case 8:
		simd.Expand(vector.Values[int64](out), vector.Values[int64](dense), valid)
	default:
		simd.Expand(vector.Values[types.Int128](out), vector.Values[types.Int128](dense), valid)
	}
}
