package join

import (
	"errors"
	"sync/atomic"

	"github.com/joinsql/joinsql/exec/pipeline"
	"github.com/joinsql/joinsql/exec/rows"
	"github.com/joinsql/joinsql/internal/memory"
	"github.com/joinsql/joinsql/planner/joinspec"
	"github.com/joinsql/joinsql/vector"
)

// builder fills a table from chunks that are in memory.
type builder struct {
	*table
	s       *pipeline.Scheduler
	memory  *memory.Reservation
	store   *rows.Store
	chunks  []*rows.Chunk
	firsts  []int // the number of each chunk's first row, and then the total
	scratch []buildScratch
}

type buildScratch struct {
	coded
	lookup
	packed   []uint64
	selected []int32
	ordinals []int64
}

var errRepeats = errors.New("build keys repeat")

// fill builds the table, hoping first that keys are unique.
func (c *core) fill(s *pipeline.Scheduler, t *table, store *rows.Store, chunks []*rows.Chunk, reservation *memory.Reservation) error {
	b := &builder{table: t, s: s, memory: reservation, store: store, chunks: chunks, firsts: []int{0}, scratch: make([]buildScratch, c.op.Executors)}
	for i, chunk := range chunks {
		b.firsts = append(b.firsts, b.firsts[i]+chunk.Rows)
	}
	err := b.listValues()
	if err != nil {
		return err
	}
	if cells := denseCells(&t.coder, b.total()); cells > 0 {
		err = b.fillDense(cells)
	} else if err = b.fillSlots(); errors.Is(err, errRepeats) {
		err = b.fillHashRanges()
	}
	if c.settleBuild != joinspec.SettleNone {
		t.marks = memory.Make[uint32](reservation, markWords(t.count))
	}
	return err
}

func (b *builder) total() int { return b.firsts[len(b.chunks)] }

func (b *builder) listValues() error {
	listed := b.layout.listed()
	return b.s.Parallel(len(listed), func(_ *pipeline.Executor, i int) error {
		values, reader := b.layout.fields[listed[i]].dictionary.Values, b.store.NewReader()
		for _, chunk := range b.chunks {
			batch, err := reader.Read(chunk)
			if err != nil {
				return err
			}
			values.AppendAll(batch.Columns[listed[i]])
		}
		b.memory.Grow(int64(values.Size()))
		return nil
	})
}

// each visits every chunk in parallel, with its key words in scratch.
func (b *builder) each(visit func(scratch *buildScratch, chunk int, batch *vector.Batch) error) error {
	return b.store.Each(b.s, b.chunks, func(e *pipeline.Executor, chunk int, batch *vector.Batch) error {
		scratch := &b.scratch[e.ID]
		b.coder.encode(batch, fromBuild, &scratch.coded)
		if b.pass.buildNulls != nil {
			scratch.selected = selectNulls(batch, b.pass.buildNulls, scratch.selected)
			clearExcept(scratch.words, scratch.selected)
		}
		return visit(scratch, chunk, batch)
	})
}

// clearExcept zeroes the words of all but the ascending rows given.
func clearExcept(words []uint64, rows []int32) {
	next := 0
	for _, row := range rows {
		clear(words[next:row])
		next = int(row) + 1
	}
	clear(words[next:])
}

// place copies some rows of a chunk to their row numbers in the table.
func (b *builder) place(scratch *buildScratch, chunk int, batch *vector.Batch, rows, targets []int32) {
	if b.intervals != nil {
		b.placeIntervals(scratch, batch, rows, targets)
	}
	width := b.layout.width()
	if width == 0 {
		return
	}
	if b.slotted == nil {
		b.rows.prefetch(targets)
	}
	scratch.packed = vector.Sized(scratch.packed, batch.Len*width)
	b.layout.pack(batch, b.firsts[chunk], scratch.packed)
	for w := range width {
		to, from, stride := b.rows.words[w:], scratch.packed[w:], b.rows.stride
		for i, row := range rows {
			to[int(targets[i])*stride] = from[int(row)*width]
		}
	}
}

func (b *builder) allocateRows(count int) {
	b.count, b.rows = count, strided{memory.Make[uint64](b.memory, count*b.layout.width()), b.layout.width()}
}

func (b *builder) fillDense(cells int) error {
	dense := denseIndex{memory.Make[uint64](b.memory, cells)}
	b.index = dense
	var keyed atomic.Int64
	err := b.each(func(scratch *buildScratch, _ int, _ *vector.Batch) error {
		dense.add(scratch.words)
		n := 0
		for _, word := range scratch.words {
			n += vector.Count(word != 0)
		}
		keyed.Add(int64(n))
		return nil
	})
	entries := dense.rank()
	if err != nil || b.exists {
		return err
	}
	if entries < int(keyed.Load()) || len(b.pass.bounds) > 0 {
		b.ranges = strided{memory.Make[uint64](b.memory, entries), 1}
		return b.fillRanges(entries, dense.find)
	}
	if b.allocateRows(entries); b.layout.width() == 0 {
		return nil
	}
	return b.each(func(scratch *buildScratch, chunk int, batch *vector.Batch) error {
		rows, targets := dense.find(scratch.words, &scratch.lookup)
		b.place(scratch, chunk, batch, rows, targets)
		return nil
	})
}

func (b *builder) newHashIndex(stride int) *hashIndex {
	slots := hashSlots(b.total())
	h := &hashIndex{words: memory.Make[uint64](b.memory, slots*stride), stride: stride, slots: int32(slots)}
	b.index = h
	return h
}

// fillSlots puts each row in its key's slot, or returns errRepeats.
func (b *builder) fillSlots() error {
	if b.layout.width() >= maxSlotWords || len(b.pass.bounds) > 0 {
		return errRepeats
	}
	h := b.newHashIndex(1 + b.layout.width())
	b.slotted, b.count, b.rows = h, int(h.slots), strided{h.words[1:], h.stride}
	err := b.each(func(scratch *buildScratch, chunk int, batch *vector.Batch) error {
		rows, slots, repeats := h.insert(scratch.words, &scratch.lookup)
		if repeats && !b.exists {
			return errRepeats
		}
		b.place(scratch, chunk, batch, rows, slots)
		return nil
	})
	if err != nil {
		b.slotted = nil
		memory.Free(b.memory, h.words)
	}
	return err
}

func (b *builder) fillHashRanges() error {
	h := b.newHashIndex(2)
	b.ranges = strided{h.words[1:], 2}
	return b.fillRanges(int(h.slots), func(words []uint64, scratch *lookup) (rows, entries []int32) {
		rows, entries, _ = h.insert(words, scratch)
		return rows, entries
	})
}

// fillRanges counts the rows of each entry, allots each entry its range, and then places the rows.
func (b *builder) fillRanges(entryCount int, enter func([]uint64, *lookup) (rows, entries []int32)) error {
	err := b.each(func(scratch *buildScratch, _ int, _ *vector.Batch) error {
		_, entries := enter(scratch.words, &scratch.lookup)
		b.advance(entries, 0)
		return nil
	})
	if err == nil {
		err = b.allotRanges(entryCount)
	}
	if err != nil {
		return err
	}
	if len(b.pass.bounds) > 0 {
		b.intervals = memory.Make[interval](b.memory, b.count)
	}
	err = b.each(func(scratch *buildScratch, chunk int, batch *vector.Batch) error {
		rows, targets := b.index.find(scratch.words, &scratch.lookup)
		b.advance(targets, 32)
		b.place(scratch, chunk, batch, rows, targets)
		return nil
	})
	if err != nil || b.intervals == nil {
		return err
	}
	return b.eachEntries(entryCount, b.sortIntervals)
}

// advance adds one, for each of entries, to the half of its range that starts at
// the given bit, and replaces the entry by what that half was. A run of one entry costs one atomic add.
func (b *builder) advance(entries []int32, bit uint) {
	b.ranges.prefetch(entries)
	for i := 0; i < len(entries); {
		entry, n := entries[i], 1
		for i+n < len(entries) && entries[i+n] == entry {
			n++
		}
		next := int32(atomic.AddUint64(b.ranges.at(entry), uint64(n)<<bit)>>bit) - int32(n)
		for end := i + n; i < end; i++ {
			entries[i] = next
			next++
		}
	}
}

func (b *builder) allotRanges(entryCount int) error {
	var total atomic.Uint64
	err := b.eachEntries(entryCount, func(from, to int32) {
		var sum uint64
		for entry := from; entry < to; entry++ {
			sum += *b.ranges.at(entry)
		}
		start := total.Add(sum) - sum
		for entry := from; entry < to; entry++ {
			word := b.ranges.at(entry)
			*word, start = *word|start<<32, start+*word
		}
	})
	b.allocateRows(int(total.Load()))
	return err
}

const entriesPerTask = 16 << 10

func (b *builder) eachEntries(count int, visit func(from, to int32)) error {
	return b.s.Parallel((count+entriesPerTask-1)/entriesPerTask, func(_ *pipeline.Executor, task int) error {
		visit(int32(task*entriesPerTask), int32(min(count, (task+1)*entriesPerTask)))
		return nil
	})
}
