package sort

import (
	"math"

	"github.com/joinsql/joinsql/types"
	"github.com/joinsql/joinsql/vector"
)

// threshold is the keys of the last row that is wanted so far. A later row is
// wanted only if it comes before that.
type threshold struct {
	keys   []Key
	values *vector.Batch // one row of a column for each key; empty while all rows are wanted

	words          []uint64
	accepted, tied []int32
}

func (t *threshold) set(columns []*vector.Vector, row int32) {
	t.values.Reset(0)
	t.values.Append(&vector.Batch{Columns: columns}, []int32{row})
}

// filter returns the rows of b that are wanted. Those with equal keys stay in order.
func (t *threshold) filter(b *vector.Batch) []int32 {
	rows := vector.AllRows(b.Len)
	if t.values.Len == 0 {
		return rows
	}
	t.accepted = t.accepted[:0]
	for k := 0; k < len(t.keys) && len(rows) > 0; k++ {
		key := t.keys[k]
		rows = t.split(key, b.Columns[key.Column].Flat(), t.values.Columns[k], rows)
	}
	return t.accepted
}

// split accepts those of rows that come before the bound by one key, and returns those that equal it.
func (t *threshold) split(key Key, v, bound *vector.Vector, rows []int32) []int32 {
	var limit [1]uint64
	t.words = vector.Sized(t.words, len(rows))
	loadPrefixes(t.words, key, v, rows)
	loadPrefixes(limit[:], key, bound, vector.AllRows(1))
	// NULL shares its prefix with the least or the greatest value.
	exact := v.Physical().Width() <= 8 && !v.Type().IsNested() && limit[0] != 0 && limit[0] != math.MaxUint64
	tied := t.tied[:0] // may be rows, which is read ahead of it
	for i, word := range t.words {
		if word > limit[0] {
			continue
		}
		order := -vector.Count(word < limit[0])
		if order == 0 && !exact {
			order = key.Compare(v, int(rows[i]), bound, 0)
		}
		if order < 0 {
			t.accepted = append(t.accepted, rows[i])
		} else if order == 0 {
			tied = append(tied, rows[i])
		}
	}
	t.tied = tied
	return tied
}

// loadPrefixes sets words that order the rows as far as one word can.
func loadPrefixes(words []uint64, key Key, v *vector.Vector, rows []int32) {
	switch {
	case v.Type().IsNested():
		clear(words)
		return
	case v.Physical() == types.PhysInt128:
		loadClamped(words, vector.Values[types.Int128](v), rows, key.Descending)
	default:
		loadWords(words, v, rows, 0, key.Descending)
	}
	if validity := v.Validity(); validity != nil {
		fillNulls(words, validity, rows, -uint64(vector.Count(!key.NullsFirst)))
	}
}

// loadClamped reads wide decimals as the nearest 64-bit integer, which most of them are.
func loadClamped(words []uint64, values []types.Int128, rows []int32, descending bool) {
	flip := -uint64(vector.Count(descending))
	for i, row := range rows {
		n := values[row]
		word := n.Lo ^ signBit
		if n.Hi != int64(n.Lo)>>63 {
			word = ^uint64(n.Hi >> 63)
		}
		words[i] = word ^ flip
	}
}
