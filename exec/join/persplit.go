package join

import (
	"math/bits"
	"sync"
	"time"

	"github.com/joinsql/joinsql/exec/pipeline"
	"github.com/joinsql/joinsql/exec/rows"
	"github.com/joinsql/joinsql/internal/memory"
	"github.com/joinsql/joinsql/vector"
)

// runPerSplit collects the keys of each split of the probe side, reads the build
// side once to give each split the rows that it refers to, and joins each split to its own.
func (c *core) runPerSplit(s *pipeline.Scheduler, emit pipeline.Emit) error {
	start := time.Now()
	store, err := c.reducePerSplit(s)
	if err != nil {
		return err
	}
	defer store.Close()
	reduced := time.Now()
	err = s.Parallel(c.node.Splits, func(e *pipeline.Executor, i int) error {
		split := pipeline.Partition{Index: i, Count: c.node.Splits}
		return c.join(e.Alone(split), part{store, store.Partition(i)}, c.probe.Stream, 1, emit)
	})
	c.op.Profile.Note("reduction phase %s, keeping %d rows for %d splits; join phase %s",
		reduced.Sub(start).Round(time.Millisecond), store.Summary().Rows, c.node.Splits, time.Since(reduced).Round(time.Millisecond))
	return err
}

func (c *core) reducePerSplit(s *pipeline.Scheduler) (*rows.Store, error) {
	referrers := newReferrers(c.op.Reserve(memory.Index))
	defer referrers.memory.Close()
	keys, scratch := c.partitionKeys(), make([]coded, c.op.Executors)
	var mu sync.Mutex
	err := s.Parallel(c.node.Splits, func(e *pipeline.Executor, i int) error {
		own := newReferrers(c.op.Reserve(memory.Index))
		defer own.memory.Close()
		err := c.probe.Stream(e.Alone(pipeline.Partition{Index: i, Count: c.node.Splits}), func(_ *pipeline.Executor, b *vector.Batch) error {
			for _, hash := range scratch[e.ID].hash(b, keys, fromProbe) {
				own.add(hash, 1<<i)
			}
			return nil
		})
		mu.Lock()
		defer mu.Unlock()
		referrers.merge(own)
		return err
	})
	if err != nil {
		return nil, err
	}
	store, routers := rows.NewStore(c.op, c.build.types, c.node.Splits), make([]router, c.op.Executors)
	return store, store.Fill(s, c.build.Stream, func(e *pipeline.Executor, b *vector.Batch) error {
		return routers[e.ID].route(b, scratch[e.ID].hash(b, keys, fromBuild), referrers, store.Writer(e))
	})
}

// referrers maps the hash of a key to the splits, of at most 64, that refer to it.
type referrers struct {
	memory *memory.Reservation
	slots  []referral // a power of two of them
	used   int
	// everything is the splits that get every row, because their keys did not fit in memory.
	everything uint64
}

type referral struct{ hash, splits uint64 }

func newReferrers(reservation *memory.Reservation) *referrers {
	return &referrers{memory: reservation, slots: memory.Make[referral](reservation, 64)}
}

func (r *referrers) slot(hash uint64) *referral {
	for i := hash; ; i++ {
		if slot := &r.slots[i&uint64(len(r.slots)-1)]; slot.splits == 0 || slot.hash == hash {
			return slot
		}
	}
}

func (r *referrers) add(hash, splits uint64) {
	if splits&^r.everything == 0 {
		return
	}
	if 2*r.used >= len(r.slots) && !r.grow() {
		r.everything |= splits
		return
	}
	slot := r.slot(hash)
	r.used += vector.Count(slot.splits == 0)
	*slot = referral{hash, slot.splits | splits}
}

func (r *referrers) grow() bool {
	old := r.slots
	if !r.memory.Fits(int64(2 * 16 * len(old))) {
		return false
	}
	r.slots = memory.Make[referral](r.memory, 2*len(old))
	for _, slot := range old {
		if slot.splits != 0 {
			*r.slot(slot.hash) = slot
		}
	}
	memory.Free(r.memory, old)
	return true
}

func (r *referrers) merge(other *referrers) {
	r.everything |= other.everything
	// In slot order the keys would pile up at one end of a smaller table.
	for len(r.slots) < len(other.slots) {
		if !r.grow() {
			break
		}
	}
	for _, slot := range other.slots {
		r.add(slot.hash, slot.splits)
	}
}

// router copies build rows to the splits that refer to them.
type router struct {
	rows, splits []int32
	copies       *vector.Batch
}

func (r *router) route(b *vector.Batch, hashes []uint64, referrers *referrers, w *rows.Writer) error {
	for row, hash := range hashes {
		for splits := referrers.slot(hash).splits | referrers.everything; splits != 0; splits &= splits - 1 {
			r.rows, r.splits = append(r.rows, int32(row)), append(r.splits, int32(bits.TrailingZeros64(splits)))
		}
	}
	if r.copies == nil {
		r.copies = vector.NewBatch(b.Types())
	}
	defer func() { r.rows, r.splits = r.rows[:0], r.splits[:0] }()
	for from := 0; from < len(r.rows); from += vector.BatchSize {
		to := min(len(r.rows), from+vector.BatchSize)
		r.copies.Gather(b, r.rows[from:to])
		if err := w.AppendEach(r.copies, r.splits[from:to]); err != nil {
			return err
		}
	}
	return nil
}
