package agg

import "github.com/joinsql/joinsql/vector"

// grouper finds the group of each row of a batch in one executor's table, by the cheapest way that applies.
type grouper struct {
	table *table
	// blind makes a new group of every run without looking for an old one.
	blind bool
	// repeats counts the rows that found an old group, apart from those within a run.
	repeats int

	direct directIndex
	runs   runFinder
	packer packer
	prober prober

	heads, misses gatherer
	packed        []uint64
	hashes        []uint64
	headIDs       []int32
}

// manyGroups is where looking for runs starts to cost less than the direct index does.
const manyGroups = 1024

func newGrouper(t *table, directLimit int) *grouper {
	return &grouper{table: t, packer: packer{layout: t.keys}, direct: directIndex{memory: t.memory, limit: directLimit}}
}

// assign sets ids[i] to the group of row i.
func (g *grouper) assign(keys []*vector.Vector, ids []int32) {
	if g.table.count < manyGroups && g.direct.lookup(g, keys, ids) {
		return
	}
	if !g.runs.find(keys, len(ids)) {
		g.assignEach(keys, ids)
		return
	}
	g.headIDs = vector.Sized(g.headIDs, len(g.runs.heads))
	g.assignEach(g.heads.gather(keys, g.runs.heads), g.headIDs)
	vector.Take(ids, g.headIDs, g.runs.runs)
}

func (g *grouper) assignEach(keys []*vector.Vector, ids []int32) {
	t, before := g.table, g.table.count
	switch {
	case g.blind:
		added := t.extend(len(ids))
		t.keepStrings(added, g.packer.pack(added, t.stride, keys).buffers)
		for i := range ids {
			ids[i] = int32(before + i)
		}
	case before >= manyGroups && g.direct.lookup(g, keys, ids):
		t.prefetch(ids)
	default:
		g.search(keys, ids)
	}
	g.repeats += len(ids) - (t.count - before)
}

// search is assign by way of the table's directory.
func (g *grouper) search(keys []*vector.Vector, ids []int32) {
	layout := g.table.keys
	g.packed, g.hashes = vector.Sized(g.packed, len(ids)*layout.words), vector.Sized(g.hashes, len(ids))
	clear(g.packed)
	rows := g.packer.pack(g.packed, layout.words, keys)
	layout.hash(g.hashes, &rows)
	g.table.find(&g.prober, &rows, g.hashes, ids)
}

// gatherer picks rows of some columns.
type gatherer struct{ columns []*vector.Vector }

func (g *gatherer) gather(columns []*vector.Vector, rows []int32) []*vector.Vector {
	for _, v := range columns[len(g.columns):] {
		g.columns = append(g.columns, vector.New(v.Type()))
	}
	for i, v := range columns {
		g.columns[i].Gather(v, rows)
	}
	return g.columns
}
