package agg

import (
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/joinsql/joinsql/exec/pipeline"
	"github.com/joinsql/joinsql/exec/rows"
	"github.com/joinsql/joinsql/internal/memory"
	"github.com/joinsql/joinsql/internal/sqlerr"
	"github.com/joinsql/joinsql/vector"
)

// grouping is one run of a shape: it takes rows on any executor, and then outputs their groups.
type grouping struct {
	op      pipeline.Operator
	shape   *shape
	memory  *memory.Reservation
	workers *pipeline.Local[worker]
	width   int
	// serial says that the input comes from one executor at a time, so one local table takes it all.
	serial bool
	sole   *worker

	budget      int64 // bytes for all tables
	localBudget int64

	// flushPartial receives the groups of a full table, where they need not be merged.
	flushPartial pipeline.Emit
	shards       []shard
	flushed      atomic.Bool

	spillOnce sync.Once
	spilling  atomic.Bool
	store     *rows.Store
	spiller   *pipeline.Executor // whose writer keeps serial input in order
}

const (
	shardsPerExecutor = 4
	// minTableBudget lets every table make progress however short memory is.
	minTableBudget = 64 << 10
	// minGroupBudget is a size that one group may always reach.
	minGroupBudget = 64 << 20
	maxTableGroups = 1 << 29
	// maxSerialMerge is the most groups that are merged faster than tasks are started.
	maxSerialMerge = 8 << 10
	groupsPerTask  = 32 << 10
)

func newGrouping(op pipeline.Operator, s *shape, width int, ordered bool, flushPartial pipeline.Emit) *grouping {
	g := &grouping{
		op: op, shape: s, memory: op.Reserve(memory.Working), width: width, serial: ordered || width == 1,
		workers: pipeline.NewLocal(op.Query, func() (*worker, error) { return newWorker(s) }),
		budget:  op.Memory.Limit() / 2, flushPartial: flushPartial,
	}
	if g.localBudget = g.budget / int64(4*op.Executors); g.serial && flushPartial == nil {
		g.localBudget = g.budget
	} else if flushPartial == nil && !s.global() {
		g.shards = make([]shard, 1<<bits.Len(uint(shardsPerExecutor*width-1)))
	}
	return g
}

func (g *grouping) newTable() *table { return newTable(g.shape.keys, g.shape.stride, g.memory) }

func (g *grouping) close() {
	g.memory.Close()
	if g.store != nil {
		g.store.Close()
	}
}

// inputWorker returns the worker that takes the input of e.
func (g *grouping) inputWorker(e *pipeline.Executor) (*worker, error) {
	if g.sole != nil {
		return g.sole, nil
	}
	w, err := g.workers.Get(e)
	if err != nil {
		return nil, err
	}
	if w.local == nil {
		w.local = g.newLocal()
	}
	if g.serial {
		g.sole = w
	}
	return w, nil
}

// holdsAll reports whether a local table has nowhere better to put its groups.
func (g *grouping) holdsAll() bool { return g.serial && g.flushPartial == nil && !g.spilling.Load() }

// mustShrink reports whether another batch might take t past its budget, or past the memory there is.
func (g *grouping) mustShrink(t *table, budget int64) bool {
	size, growth := t.size(), t.growth(min(t.count, vector.BatchSize))
	if size < minTableBudget || t.count < 2 {
		return false
	}
	worthFreeing := size >= g.budget/int64(32*g.op.Executors)
	return size+growth > budget || t.count > maxTableGroups || worthFreeing && !g.memory.Fits(growth)
}

// checkGroupFits refuses a table of one group, which cannot be split, that has outgrown the memory.
func (g *grouping) checkGroupFits(t *table) error {
	if t.count == 1 && t.size() > max(2*g.budget, minGroupBudget) {
		return sqlerr.OutOfMemory.New("the values that an aggregate holds for one group take more than %d MB", t.size()>>20).
			WithHint("Raise --memory, or aggregate smaller groups")
	}
	return nil
}

// flush moves the groups of a local table on, and leaves the table as it is.
func (g *grouping) flush(w *worker, e *pipeline.Executor, t *table) error {
	if g.flushPartial != nil {
		return w.emit(e, &t.groupRows, g.op.BatchSize, g.flushPartial)
	}
	g.flushed.Store(true)
	if g.serial {
		return g.spill(w, e, &t.groupRows)
	}
	return g.share(w, e, t)
}

// drain outputs every group once the input has ended.
func (g *grouping) drain(s *pipeline.Scheduler, emit pipeline.Emit) error {
	var tables []*table
	others := 0 // groups in all but the first
	for _, w := range g.workers.All() {
		if w.local != nil {
			others += w.local.table.count * min(len(tables), 1)
			tables = append(tables, w.local.table)
			w.local.direct.close()
		}
	}
	switch {
	case g.shape.global() && len(tables) == 0:
		return g.emitTables(s, []*table{g.newLocal().table}, emit)
	case g.flushPartial != nil || len(tables) <= 1 && !g.flushed.Load():
		return g.emitTables(s, tables, emit)
	case g.shape.global() || others <= maxSerialMerge && !g.flushed.Load():
		w := g.workers.All()[0]
		for _, t := range tables[1:] {
			w.mergeAll(tables[0], &t.groupRows)
			t.free()
		}
		return g.emitTables(s, tables[:1], emit)
	}
	if err := g.eachTable(s, tables, g.flush); err != nil {
		return err
	}
	if !g.spilling.Load() {
		return g.emitTables(s, g.shardTables(), emit)
	}
	return g.drainSpilled(s, emit)
}

// eachTable passes the tables to consume in parallel, and frees them.
func (g *grouping) eachTable(s *pipeline.Scheduler, tables []*table, consume func(*worker, *pipeline.Executor, *table) error) error {
	return s.Parallel(len(tables), func(e *pipeline.Executor, i int) error {
		w, err := g.workers.Get(e)
		if err != nil {
			return err
		}
		tables[i].freeDirectory()
		defer tables[i].free()
		return consume(w, e, tables[i])
	})
}

// emitTables outputs the tables in parallel, and frees each as soon as it is out.
func (g *grouping) emitTables(s *pipeline.Scheduler, tables []*table, emit pipeline.Emit) error {
	type task struct{ table, start int }
	var tasks []task
	unfinished := make([]atomic.Int32, len(tables))
	for i, t := range tables {
		t.freeDirectory()
		for start := 0; start < t.count; start += groupsPerTask {
			tasks = append(tasks, task{i, start})
			unfinished[i].Add(1)
		}
	}
	return s.Parallel(len(tasks), func(e *pipeline.Executor, i int) error {
		w, err := g.workers.Get(e)
		if err != nil {
			return err
		}
		t := tables[tasks[i].table]
		part := t.slice(tasks[i].start, groupsPerTask)
		if err := w.emit(e, &part, g.op.BatchSize, emit); err != nil {
			return err
		}
		if unfinished[tasks[i].table].Add(-1) == 0 {
			t.free()
		}
		return nil
	})
}
