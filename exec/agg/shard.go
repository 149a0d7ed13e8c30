package agg

import (
	"sync"

	"github.com/joinsql/joinsql/exec/pipeline"
	"github.com/joinsql/joinsql/vector"
)

// shard is the groups whose hashes end in the same bits. Executors merge into
// the shards as they go, so a group is held once and no merge remains at the end.
type shard struct {
	mu    sync.Mutex
	table *table
}

// shareBlock is the rows that are split at once: enough to make taking a lock
// cheap, and few enough to stay in the cache until they are merged.
const shareBlock = blindCapacity + vector.BatchSize

// share merges the groups of a local table into the shards, or spills them once those have been.
func (g *grouping) share(w *worker, e *pipeline.Executor, t *table) error {
	for start := 0; start < t.count; start += shareBlock {
		block := t.slice(start, shareBlock)
		if err := e.Err(); err != nil {
			return err
		}
		if g.spilling.Load() {
			rest := t.slice(start, t.count)
			return g.spill(w, e, &rest)
		}
		if err := g.shareRows(w, e, &block); err != nil {
			return err
		}
	}
	return nil
}

// shareRows takes the shards that are free first, and waits only when none is.
func (g *grouping) shareRows(w *worker, e *pipeline.Executor, src *groupRows) error {
	hashes := w.hash(src)
	parts := w.splitter.split(hashes, len(g.shards))
	for pending, wait := true, false; pending; {
		pending = false
		progressed := false
		for k := range parts {
			i := (k + e.ID*shardsPerExecutor) % len(parts)
			if len(parts[i]) == 0 {
				continue
			}
			if s := &g.shards[i]; !s.lock(wait && !progressed) {
				pending = true
			} else if err := g.mergeShard(w, e, s, src, parts[i], hashes); err != nil {
				return err
			} else {
				parts[i], progressed = nil, true
			}
		}
		wait = !progressed
	}
	return nil
}

func (s *shard) lock(wait bool) bool {
	if wait {
		s.mu.Lock()
		return true
	}
	return s.mu.TryLock()
}

// mergeShard merges rows into a locked shard, and unlocks it. A shard that has no room for them is spilled first.
func (g *grouping) mergeShard(w *worker, e *pipeline.Executor, s *shard, src *groupRows, rows []int32, hashes []uint64) error {
	defer s.mu.Unlock()
	if s.table == nil {
		s.table = g.newTable()
	}
	t := s.table
	growth, held := t.growth(len(rows)), g.memory.Size()
	if t.count > 0 && held >= max(minTableBudget, g.budget/32) && (held+growth > g.budget || !g.memory.Fits(growth)) || t.count > maxTableGroups {
		if err := g.spill(w, e, &t.groupRows); err != nil {
			return err
		}
		t.free()
	}
	w.merge(t, src, rows, hashes)
	return nil
}

func (g *grouping) shardTables() []*table {
	var tables []*table
	for i := range g.shards {
		if t := g.shards[i].table; t != nil {
			tables = append(tables, t)
		}
	}
	return tables
}

// splitter sorts rows by shard.
type splitter struct {
	ends  []int32
	rows  []int32
	parts [][]int32
}

// split returns the rows of each of n shards, a power of two.
func (s *splitter) split(hashes []uint64, n int) [][]int32 {
	s.ends, s.rows, s.parts = vector.Sized(s.ends, n), vector.Sized(s.rows, len(hashes)), vector.Sized(s.parts, n)
	ends, rows, mask := s.ends, s.rows, uint64(n-1)
	clear(ends)
	for _, hash := range hashes {
		ends[hash&mask]++
	}
	start := int32(0)
	for i, count := range ends {
		s.parts[i], ends[i] = rows[start:start+count], start
		start += count
	}
	for i, hash := range hashes {
		end := &ends[hash&mask]
		rows[*end] = int32(i)
		*end++
	}
	return s.parts
}
