package join

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/joinsql/joinsql/exec/pipeline"
	"github.com/joinsql/joinsql/expr"
	"github.com/joinsql/joinsql/internal/memory"
	"github.com/joinsql/joinsql/types"
	"github.com/joinsql/joinsql/vector"
)

// interval is a build row as the range matcher sees it: it matches a probe row
// whose upper limit is at least low and whose lower limit is at most high. That
// covers a point in an interval, two intervals that overlap, and a one-sided bound.
//
// The intervals of a key are sorted by low. A probe finds the last one that
// starts early enough and walks back from it, jumping over those that end too soon.
type interval struct {
	low, high int64
	row       int32 // -1 if a bound is NULL
	longer    int32 // the nearest earlier interval with a greater high, or one before the key's first
}

const intervalWords = 3

// comparisonsPerCheck is how often the sort of one key's intervals, which may be all of them, asks whether to stop.
const comparisonsPerCheck = 1 << 16

// isLow reports whether the bound's build column is the low end of an interval.
func (b bound) isLow() bool { return b.op == expr.Lt || b.op == expr.Le }

// ordinals maps a column to integers in the same order. Values of a type that
// does not fit 64 bits may share an ordinal, so their bound is checked again.
func ordinals(v *vector.Vector, scratch *[]int64) []int64 {
	if v = v.Flat(); v.Physical().FitsInt64() {
		return v.Int64s(scratch)
	}
	*scratch = vector.Sized(*scratch, v.Len())
	for i := range *scratch {
		(*scratch)[i] = looseOrdinal(v, i)
	}
	return *scratch
}

func looseOrdinal(v *vector.Vector, i int) int64 {
	switch v.Physical() {
	case types.PhysFloat32:
		return floatOrdinal(float64(vector.Values[float32](v)[i]))
	case types.PhysFloat64:
		return floatOrdinal(vector.Values[float64](v)[i])
	case types.PhysInt128:
		n := vector.Values[types.Int128](v)[i]
		if n == types.Int128Of(int64(n.Lo)) {
			return int64(n.Lo)
		}
		return math.MaxInt64 ^ n.Hi>>63
	case types.PhysBytes:
		var prefix [8]byte
		copy(prefix[:], v.Bytes(i))
		return int64(binary.BigEndian.Uint64(prefix[:])) ^ math.MinInt64
	}
	return 0
}

func floatOrdinal(f float64) int64 {
	bits := int64(vector.CanonicalBits(f))
	return bits ^ bits>>63&math.MaxInt64
}

func (b *builder) fillIntervals() error {
	b.intervals, b.lows = memory.Make[interval](b.memory, b.count), memory.Make[int64](b.memory, b.count)
	if err := b.eachRange(b.count, b.readIntervals); err != nil {
		return err
	}
	return b.eachRange((len(b.ranges.words)+b.ranges.stride-1)/b.ranges.stride, b.sortIntervals)
}

func (b *builder) readIntervals(_ *pipeline.Executor, from, to int32) {
	rows := b.occupied(int(from), int(to), nil)
	for _, row := range rows {
		b.intervals[row] = interval{low: math.MinInt64, high: math.MaxInt64, row: row}
	}
	for _, bound := range b.pass.bounds {
		v := vector.New(b.store.Types()[bound.build])
		b.gather(bound.build, rows, v, new([]uint64))
		// A strict bound on exact ordinals is the next integer's inclusive one.
		strict := int64(vector.Count((bound.op == expr.Lt || bound.op == expr.Gt) && v.Physical().FitsInt64()))
		for i, value := range ordinals(v, new([]int64)) {
			in := &b.intervals[rows[i]]
			var overflow bool
			if bound.isLow() {
				in.low, overflow = value+strict, value+strict < value
			} else {
				in.high, overflow = value-strict, value-strict > value
			}
			if overflow || v.IsNull(i) {
				in.row = -1
			}
		}
	}
}

func (b *builder) sortIntervals(e *pipeline.Executor, fromEntry, toEntry int32) {
	comparisons, stopped := 0, false
	byLow := func(x, y interval) int {
		if comparisons++; comparisons%comparisonsPerCheck == 0 {
			stopped = e.Err() != nil
		}
		if stopped { // with all equal, the sort soon ends
			return 0
		}
		return cmp.Compare(x.low, y.low)
	}
	for entry := fromEntry; entry < toEntry; entry++ {
		start, end := b.rangeOf(entry)
		for i := start; i < end; i++ {
			if b.intervals[i].row < 0 {
				b.intervals[i].low, b.intervals[i].high = math.MaxInt64, math.MinInt64
			}
		}
		slices.SortFunc(b.intervals[start:end], byLow)
		for i := start; i < end; i++ {
			longer := i - 1
			for longer >= start && b.intervals[longer].high <= b.intervals[i].high {
				longer = b.intervals[longer].longer
			}
			b.intervals[i].longer, b.lows[i] = longer, b.intervals[i].low
		}
	}
}

// limits returns, for each probe row, the most that low and the least that high
// may be, and drops the rows for which either is NULL.
func (p *prober) limits(t *table, rows, entries []int32) (limits [2][]int64, _, _ []int32) {
	m := &p.matcher
	for _, bound := range t.pass.bounds {
		v, end := p.batch.Columns[bound.probe].Flat(), vector.Count(!bound.isLow())
		limits[end] = ordinals(v, &m.ordinals[end])
		if v.MayHaveNulls() {
			n := 0
			for i, row := range rows {
				rows[n], entries[n] = row, entries[i]
				n += vector.Count(!v.IsNull(int(row)))
			}
			rows, entries = rows[:n], entries[:n]
		}
	}
	return limits, rows, entries
}

// lastStarted sets each of found to the last interval of its entry whose low is
// within the row's limit. All searches advance one step at a time, so that their cache misses overlap.
func (t *table) lastStarted(limit []int64, rows, entries, found, left, next []int32) {
	longest := int32(0)
	for i, entry := range entries {
		start, end := t.rangeOf(entry)
		found[i], left[i], entries[i] = start, end-start, start
		longest = max(longest, end-start)
	}
	if limit == nil {
		for i := range entries {
			found[i] += left[i] - 1
		}
		return
	}
	found, lows := found[:len(rows)], strided{memory.Cast[uint64](t.lows), 1}
	for ; longest > maxCounted; longest -= longest / 2 {
		if len(lows.words) > cachedWords {
			for i := range found {
				next[i] = found[i] + left[i]/2
			}
			lows.prefetch(next[:len(found)])
		}
		halve(t.lows, limit, rows, found, left)
	}
	lows.prefetch(found)
	strided{lows.words[min(max(longest, 1), int32(len(lows.words)+1))-1:], 1}.prefetch(found)
	countStarted(t.lows, limit, rows, found, left)
	strided{memory.Cast[uint64](t.intervals), intervalWords}.prefetch(found)
}

// maxCounted is how many values are quicker counted through than searched: two cache lines.
const maxCounted = 12

//go:noinline
func countStarted(lows, limit []int64, rows, found, left []int32) {
	for i, row := range rows {
		started, most := 0, limit[row]
		for _, low := range lows[found[i]:][:left[i]] {
			started += vector.Count(low <= most)
		}
		found[i] += int32(started) - 1
	}
}

// halve is one step of many binary searches, each with left values to go from found on.
//
//go:noinline
func halve(lows, limit []int64, rows, found, left []int32) {
	found, left = found[:len(rows)], left[:len(rows)]
	for i, row := range rows {
		half := left[i] >> 1
		found[i] += half & -int32(vector.Count(lows[found[i]+half] <= limit[row]))
		left[i] -= half
	}
}

func (p *prober) matchIntervals(pass int, t *table, rows, entries []int32) error {
	m := &p.matcher
	limits, rows, starts := p.limits(t, rows, entries)
	m.found = vector.Sized(m.found, len(rows))
	t.lastStarted(limits[0], rows, starts, m.found, m.probeRows, m.buildRows)
	n, firstDecides := 0, p.firstMatchDecides()
	for i, row := range rows {
		least := int64(math.MinInt64)
		if limits[1] != nil {
			least = limits[1][row]
		}
		for at := m.found[i]; at >= starts[i]; {
			in := &t.intervals[at]
			if in.high < least {
				at = in.longer
				continue
			}
			if at--; in.row < 0 {
				continue
			}
			m.probeRows[n], m.buildRows[n] = row, in.row
			if n++; n == len(m.probeRows) {
				if err := p.verify(pass, t, m.probeRows, m.buildRows); err != nil {
					return err
				}
				if n = 0; firstDecides && p.states[row] == matched {
					break
				}
			}
			if firstDecides && t.coder.exact && len(t.pass.residual) == 0 {
				break
			}
		}
	}
	return p.verify(pass, t, m.probeRows[:n], m.buildRows[:n])
}
