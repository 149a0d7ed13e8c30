package join

import (
	"github.com/joinsql/joinsql/exec/rows"
	"github.com/joinsql/joinsql/expr"
	"github.com/joinsql/joinsql/internal/simd"
	"github.com/joinsql/joinsql/planner/joinspec"
	"github.com/joinsql/joinsql/vector"
)

// table is the build rows of one pass, packed and indexed by key.
//
// While keys are unique, a key's entry is its row. Otherwise the rows of each
// key lie together, and its entry leads to their range.
type table struct {
	pass   *pass
	coder  keyCoder
	layout *layout
	index  index
	// exists says that it only matters whether a key is present, so no rows are kept.
	exists bool

	rows   strided
	count  int     // of row numbers
	ranges strided // by entry, the end of its rows and, in the low half, how many; no words if keys are unique
	// keyed, for a hash index, has the key word of each row number, or 0 if that holds no row.
	keyed     strided
	intervals []interval // by row, for a pass with bounds
	lows      []int64    // of the intervals, close together for searching
	marks     marks      // nil unless build rows settle
}

// strided is records of stride words, of which the caller's part starts at words[0].
type strided struct {
	words  []uint64
	stride int
}

func (s strided) at(i int32) *uint64 { return &s.words[int(i)*s.stride] }

func (s strided) prefetch(records []int32) {
	if len(s.words) > cachedWords {
		simd.Prefetch(s.words, records, s.stride)
	}
}

// scatter copies the first word of some records of src to the targets.
//
//go:noinline
func (s strided) scatter(targets []int32, src strided, records []int32) {
	targets = targets[:len(records)]
	for i, record := range records {
		s.words[int(targets[i])*s.stride] = src.words[int(record)*src.stride]
	}
}

// rangeOf returns the rows of an entry in a table whose keys repeat.
func (t *table) rangeOf(entry int32) (start, end int32) {
	word := *t.ranges.at(entry)
	return int32(word>>32) - int32(word), int32(word >> 32)
}

func (t *table) gather(column int, rows []int32, out *vector.Vector, scratch *[]uint64) {
	t.layout.fields[column].unpack(t.rows.words, t.rows.stride, rows, out, scratch)
}

// pad keeps to the column's dictionary, so that consumers keep what they know of it.
func (t *table) pad(column, n int, out *vector.Vector) bool {
	dictionary := t.layout.fields[column].dictionary
	if dictionary != nil {
		out.SetConstant(dictionary, n)
	}
	return dictionary != nil
}

// planTable decides the form of a table of count rows of a store, and allocates nothing large.
func (c *core) planTable(p *pass, store *rows.Store, count int) *table {
	t := &table{pass: p, coder: newKeyCoder(p.keys, store)}
	stored, read := make([]bool, len(c.build.columns)), expr.ColumnsOf(p.residual...)
	for i, column := range c.build.columns {
		stored[i] = read.Has(column.ID)
	}
	for _, src := range c.outputs {
		if src.from == fromBuild {
			stored[src.column] = true
		}
	}
	for _, k := range p.keys {
		stored[k.build] = stored[k.build] || !t.coder.exact
	}
	for _, b := range p.bounds {
		stored[b.build] = true
	}
	t.layout = newLayout(store, stored, count)
	t.exists = !c.pairs && c.settleBuild == joinspec.SettleNone && t.coder.exact && len(p.residual)+len(p.bounds) == 0
	return t
}

// size returns about the most bytes that the table can take.
func (t *table) size(count int) int64 {
	record := t.layout.width() + (intervalWords+1)*vector.Count(len(t.pass.bounds) > 0)
	if cells := denseCells(&t.coder, count); cells > 0 {
		return 8 * int64(count*(record+1)+cells)
	}
	return 8 * int64(regionSlots(count)*(record+2)) // a key word, and two for a range if keys come in pairs
}
