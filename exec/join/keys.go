package join

import (
	"math"
	"math/bits"

	"github.com/joinsql/joinsql/exec/rows"
	"github.com/joinsql/joinsql/vector"
)

// keyCoder turns the key columns of a row into one word, which is never 0.
//
// Integer keys whose ranges on the build side multiply to less than 2^64 are
// numbered exactly. Other keys are hashed, and their pairs are compared afterwards.
type keyCoder struct {
	keys  []key
	exact bool
	parts []keyPart
	span  uint64 // exact words are from 1 to span
}

// keyPart is one digit of an exact word.
type keyPart struct {
	min    int64
	values uint64 // a null-safe key's NULL is the digit after these
	weight uint64
}

func newKeyCoder(keys []key, store *rows.Store) keyCoder {
	c := keyCoder{keys: keys, exact: true, span: 1}
	for _, k := range keys {
		summary := store.Summary().Columns[k.build]
		part := keyPart{min: summary.Min, weight: c.span}
		if summary.Min <= summary.Max {
			part.values = min(uint64(summary.Max-summary.Min), math.MaxUint64-2) + 1
		}
		overflow, span := bits.Mul64(c.span, max(1, part.values+uint64(vector.Count(k.nullSafe))))
		if !store.Types()[k.build].Physical().FitsInt64() || overflow != 0 || span >= math.MaxUint64-1 {
			return keyCoder{keys: keys}
		}
		c.parts, c.span = append(c.parts, part), span
	}
	return c
}

// coded is the words of a batch, with the scratch space for making them.
type coded struct {
	words   []uint64 // 0 for a row that can match nothing
	columns []*vector.Vector
	ints    []int64
}

// encode sets out.words for a batch of the given side.
func (c *keyCoder) encode(b *vector.Batch, side origin, out *coded) {
	out.words = vector.Sized(out.words, b.Len)
	out.columns = keyColumns(out.columns, b, c.keys, side)
	words := out.words
	switch {
	case !c.exact:
		vector.Hash(words, out.columns...)
		for i := range words {
			words[i] |= 1
		}
	case len(c.keys) == 1 && !c.keys[0].nullSafe:
		// A value out of range gets a word that no build row has.
		if v := out.columns[0].Flat(); v.Physical().Width() == 4 {
			offsetWords(words, vector.Values[int32](v), c.parts[0].min-1)
		} else {
			offsetWords(words, v.Int64s(&out.ints), c.parts[0].min-1)
		}
	default:
		for i := range words {
			words[i] = 1
		}
		for k, v := range out.columns {
			c.parts[k].add(words, v.Flat(), c.keys[k].nullSafe, &out.ints)
		}
	}
	for k, v := range out.columns {
		if v.MayHaveNulls() && !c.keys[k].nullSafe {
			validity := v.Flat().Validity()
			for i := range words {
				words[i] &= -validity.Bit(i)
			}
		}
	}
}

//go:noinline
func offsetWords[T vector.Signed](words []uint64, values []T, base int64) {
	for i, value := range values[:len(words)] {
		words[i] = uint64(int64(value) - base)
	}
}

func (p keyPart) add(words []uint64, v *vector.Vector, nullSafe bool, scratch *[]int64) {
	validity := v.Validity()
	for i, value := range v.Int64s(scratch)[:len(words)] {
		digit := uint64(value - p.min)
		live := vector.Count(digit < p.values)
		if nullSafe && validity != nil && !validity.Get(i) {
			digit, live = p.values, 1
		}
		words[i] = (words[i] + digit*p.weight) & -uint64(live&vector.Count(words[i] != 0))
	}
}
