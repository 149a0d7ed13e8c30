package join

import (
	"github.com/joinsql/joinsql/planner/joinspec"
	"github.com/joinsql/joinsql/vector"
)

// hashMatcher is a prober's scratch space for finding pairs in a table.
type hashMatcher struct {
	coded
	lookup
	probeRows, buildRows []int32
	same, found          []int32
	compared             map[key]*[2]*vector.Vector
	ordinals             [2][]int64
}

// match finds the batch's pairs in the table of a pass.
func (p *prober) match(pass int, t *table) error {
	m := &p.matcher
	t.coder.encode(p.batch, fromProbe, &m.coded)
	if t.pass.probeNulls != nil {
		clearExcept(m.words, selectNulls(p.batch, t.pass.probeNulls, m.same))
	}
	rows, entries := t.index.find(m.words, &m.lookup)
	if t.ranges.words == nil {
		return p.verify(pass, t, rows, entries)
	}
	t.ranges.prefetch(entries)
	m.probeRows, m.buildRows = vector.Sized(m.probeRows, vector.BatchSize), vector.Sized(m.buildRows, vector.BatchSize)
	if t.intervals != nil {
		return p.matchIntervals(pass, t, rows, entries)
	}
	if !p.firstMatchDecides() {
		return p.expand(pass, t, rows, entries, 0)
	}
	// The first row of a key usually decides, and then the others are skipped.
	for i, entry := range entries {
		m.buildRows[i], _ = t.rangeOf(entry)
	}
	if err := p.verify(pass, t, m.probeRows[:copy(m.probeRows, rows)], m.buildRows[:len(rows)]); err != nil {
		return err
	}
	return p.expand(pass, t, rows, entries, 1)
}

// firstMatchDecides reports whether a probe row that has matched needs no more pairs.
func (p *prober) firstMatchDecides() bool { return !p.pairs && p.settleBuild == joinspec.SettleNone }

// expand pairs each of rows with the rows of its entry, less the first skip of those.
func (p *prober) expand(pass int, t *table, rows, entries []int32, skip int32) error {
	probeRows, buildRows, n := p.matcher.probeRows, p.matcher.buildRows[:len(p.matcher.probeRows)], 0
	firstDecides := p.firstMatchDecides()
	// If only build rows come out and all of a key's rows match alike, one probe row marks them all.
	markOnce := !p.pairs && t.marks != nil && t.coder.exact && len(t.pass.residual) == 0
	for i, row := range rows {
		next, end := t.rangeOf(entries[i])
		if markOnce && t.marks.has(next) {
			continue
		}
		for next += skip; next < end && (!firstDecides || p.states[row] < t.pass.raises); {
			for ; next < end && n < len(probeRows); next++ {
				probeRows[n], buildRows[n] = row, next
				n++
			}
			if n == len(probeRows) {
				if err := p.verify(pass, t, probeRows, buildRows); err != nil {
					return err
				}
				n = 0
			}
		}
	}
	return p.verify(pass, t, probeRows[:n], buildRows[:n])
}

// verify passes on those pairs with equal key words whose keys are equal too.
func (p *prober) verify(pass int, t *table, probeRows, buildRows []int32) error {
	if inSlots := t.keyed.words != nil && t.ranges.words == nil; !inSlots {
		t.rows.prefetch(buildRows)
	}
	if m := &p.matcher; !t.coder.exact && len(probeRows) > 0 {
		same := vector.AllRows(len(probeRows))
		for _, k := range t.pass.keys {
			probe, build := p.comparedVectors(k)
			probe.Gather(p.batch.Columns[k.probe], probeRows)
			t.gather(k.build, buildRows, build, &p.scratch)
			m.same = vector.SelectSame(probe.Flat(), build.Flat(), same, m.same)
			same = m.same
		}
		probeRows, buildRows = keep(probeRows, same), keep(buildRows, same)
	}
	return p.consume(pass, t, t.marks, probeRows, buildRows)
}

func (p *prober) comparedVectors(k key) (probe, build *vector.Vector) {
	m := &p.matcher
	if m.compared[k] == nil {
		if m.compared == nil {
			m.compared = map[key]*[2]*vector.Vector{}
		}
		m.compared[k] = &[2]*vector.Vector{vector.New(p.probe.types[k.probe]), vector.New(p.build.types[k.build])}
	}
	return m.compared[k][0], m.compared[k][1]
}
