package vector

import (
	"math"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/joinsql/joinsql/types"
)

const (
	hashSeed   = 0x2d358dccaa6c78a5
	hashFactor = 0x9e3779b97f4a7c15
	nullWord   = 0x8bb84b93962eacc9
)

// Mix scrambles a word so that its high and its low bits both depend on all of it.
func Mix(word uint64) uint64 {
	hi, lo := bits.Mul64(word^hashSeed, hashFactor)
	hi, lo = bits.Mul64(hi^lo, hashFactor)
	return hi ^ lo
}

// Hash sets each of hashes to the hash of that row of the columns. Rows that
// Compare as equal hash alike, in any form and in any process.
func Hash(hashes []uint64, columns ...*Vector) {
	clear(hashes)
	for _, v := range columns {
		v.Flat().hashInto(hashes)
	}
}

func (v *Vector) hashInto(hashes []uint64) {
	switch v.physical {
	case types.PhysInt32:
		hashInts(hashes, Values[int32](v), v.validity)
	case types.PhysInt64:
		hashInts(hashes, Values[int64](v), v.validity)
	case types.PhysBytes:
		views := Values[View](v)[:len(hashes)]
		for i := range views {
			word := Mix(views[i].Head) + views[i].Tail
			if !views[i].Inline() || v.validity != nil && !v.validity.Get(i) {
				word = v.word(i)
			}
			hashes[i] = Mix(hashes[i] + word)
		}
	default:
		for i := range hashes {
			hashes[i] = Mix(hashes[i] + v.word(i))
		}
	}
}

func hashInts[T Signed](hashes []uint64, values []T, validity Bitmap) {
	for i, value := range values[:len(hashes)] {
		word := uint64(value)
		if validity != nil && !validity.Get(i) {
			word = nullWord
		}
		hashes[i] = Mix(hashes[i] + word)
	}
}

// word reduces row i to 64 bits, ready to be mixed.
func (v *Vector) word(i int) uint64 {
	if v.IsNull(i) {
		return nullWord
	}
	switch v.physical {
	case types.PhysInt128:
		n := Values[types.Int128](v)[i]
		return Mix(uint64(n.Hi)) + n.Lo
	case types.PhysFloat32:
		return CanonicalBits(float64(Values[float32](v)[i]))
	case types.PhysFloat64:
		return CanonicalBits(Values[float64](v)[i])
	case types.PhysBytes:
		if s := Values[View](v)[i]; s.Inline() {
			return Mix(s.Head) + s.Tail
		}
		return xxh3.Hash(v.Bytes(i))
	case types.PhysList:
		return v.childrenWord(Values[Span](v)[i])
	case types.PhysStruct:
		return v.childrenWord(Span{int32(i), 1})
	}
	return uint64(v.Int(i))
}

func (v *Vector) childrenWord(span Span) uint64 {
	var word uint64
	for e := range span.Length {
		for _, child := range v.children {
			word = Mix(word + child.word(int(span.Offset+e)))
		}
	}
	return word
}

// CanonicalBits returns the bits of f with one NaN and no negative zero, so
// that floats which SQL holds equal have equal bits.
func CanonicalBits(f float64) uint64 {
	if math.IsNaN(f) {
		f = math.NaN()
	}
	if f == 0 {
		return 0
	}
	return math.Float64bits(f)
}
