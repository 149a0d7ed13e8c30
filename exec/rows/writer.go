package rows

import (
	"math/bits"
	"slices"

	"github.com/joinsql/joinsql/internal/memory"
	"github.com/joinsql/joinsql/types"
	"github.com/joinsql/joinsql/vector"
)

const minStagedRows = 16

// Writer appends one executor's rows to a Store, and spills them when memory is short.
type Writer struct {
	store    *Store
	arena    memory.Arena
	chunks   [][]*Chunk // by partition
	resident []*Chunk
	file     *spillFile
	summary  Summary

	// staged gathers each partition's rows until they are worth a chunk.
	staged      []*vector.Batch
	stagedBytes int  // what a partition should stage
	stagedRows  int  // how many rows that has lately been
	variable    bool // rows vary in size
	coders      []*coder
	prepared    vector.Batch
	byPartition []int32
	ends        []int32
	partitionOf []int32
}

func newWriter(s *Store) *Writer {
	w := &Writer{
		store: s, arena: memory.Arena{Reservation: s.op.Reserve(memory.Held)},
		chunks: make([][]*Chunk, s.partitions), staged: make([]*vector.Batch, s.partitions),
		summary: newSummary(len(s.types)), coders: make([]*coder, len(s.types)),
		stagedBytes: max(4<<10, int(s.op.Memory.Limit()/32)/(s.partitions*s.op.Executors)),
	}
	width := 1
	for _, t := range s.types {
		width += t.Physical().Width()
		w.variable = w.variable || t.IsNested() || t.Physical() == types.PhysBytes
	}
	w.stagedRows = min(max(w.stagedBytes/width, minStagedRows), vector.BatchSize)
	w.prepared.Columns = make([]*vector.Vector, len(s.types))
	for i, in := range s.interners {
		if in != nil {
			w.coders[i] = &coder{interner: in, codes: vector.New(types.Int)}
		}
	}
	return w
}

// Append adds a batch of at most vector.BatchSize rows to a partition. A
// writer's rows stay in order.
func (w *Writer) Append(b *vector.Batch, partition int) error {
	b = w.prepare(b)
	nested := slices.ContainsFunc(w.store.types, types.Type.IsNested)
	if staged := w.staged[partition]; !nested && b.Len >= vector.BatchSize/2 && (staged == nil || staged.Len == 0) {
		w.seal(b, partition)
	} else {
		w.stage(b, vector.AllRows(b.Len), partition)
	}
	return w.spillIfShort()
}

// PartitionOf returns which of n partitions a row with this hash belongs to.
// Each level splits a partition of the level before it anew, and none is
// correlated with the slot that a hash table gives the row.
func PartitionOf(hash uint64, level, n int) int32 {
	return int32(uint64(uint32(bits.RotateLeft64(hash, 16+9*level))) * uint64(n) >> 32)
}

// AppendHashed adds each row to the PartitionOf its hash.
func (w *Writer) AppendHashed(b *vector.Batch, hashes []uint64, level int) error {
	w.partitionOf = vector.Sized(w.partitionOf, b.Len)
	for i, hash := range hashes[:b.Len] {
		w.partitionOf[i] = PartitionOf(hash, level, w.store.partitions)
	}
	return w.AppendEach(b, w.partitionOf)
}

// AppendEach adds row i to partitions[i].
func (w *Writer) AppendEach(b *vector.Batch, partitions []int32) error {
	b = w.prepare(b)
	ends := vector.Sized(w.ends, w.store.partitions+1)
	clear(ends)
	for _, p := range partitions {
		ends[p+1]++
	}
	for p := 1; p < len(ends); p++ {
		ends[p] += ends[p-1]
	}
	rows := vector.Sized(w.byPartition, b.Len)
	for i, p := range partitions {
		rows[ends[p]] = int32(i)
		ends[p]++
	}
	w.ends, w.byPartition = ends, rows
	start := int32(0)
	for p, end := range ends[:w.store.partitions] {
		if end > start {
			w.stage(b, rows[start:end], p)
		}
		start = end
	}
	return w.spillIfShort()
}

// prepare returns b as flat columns, with codes for the strings that have them.
func (w *Writer) prepare(b *vector.Batch) *vector.Batch {
	w.prepared.Len = b.Len
	for i, v := range b.Columns {
		if w.coders[i] != nil {
			if w.prepared.Columns[i] = w.coders[i].encode(v); w.prepared.Columns[i] != nil {
				continue
			}
			w.Flush() // staged rows hold this column as codes
			clear(w.staged)
			w.coders[i] = nil
		}
		w.prepared.Columns[i] = v.Flat()
	}
	return &w.prepared
}

func (w *Writer) stage(b *vector.Batch, rows []int32, partition int) {
	if w.staged[partition] == nil {
		w.staged[partition] = vector.NewBatch(b.Types())
	}
	staged := w.staged[partition]
	for len(rows) > 0 {
		n := min(len(rows), max(1, w.stagedRows-staged.Len))
		staged.Append(b, rows[:n])
		// Long strings or lists can fill a batch before it has its rows.
		if rows = rows[n:]; staged.Len >= w.stagedRows || w.variable && staged.Size() > 4*w.stagedBytes {
			w.seal(staged, partition)
			w.stagedRows = min(max(w.stagedBytes*staged.Len/w.resident[len(w.resident)-1].Size, minStagedRows), vector.BatchSize)
			if staged.Reset(0); staged.Size() > 4*w.stagedBytes {
				staged = vector.NewBatch(b.Types())
				w.staged[partition] = staged
			}
		}
	}
}

// seal encodes flat columns as a chunk.
func (w *Writer) seal(b *vector.Batch, partition int) {
	size := flagsSize(len(b.Columns))
	for _, v := range b.Columns {
		size += v.EncodedSize()
	}
	c := &Chunk{Rows: b.Len, Size: size, data: w.arena.Allocate(size)}
	rest := c.data[flagsSize(len(b.Columns)):]
	for i, v := range b.Columns {
		rest = v.Encode(rest)
		if w.coders[i] != nil {
			c.data[i] = 1
		} else {
			w.summary.Columns[i].add(v)
		}
	}
	w.summary.Rows += int64(b.Len)
	w.summary.Bytes += int64(size)
	w.chunks[partition] = append(w.chunks[partition], c)
	w.resident = append(w.resident, c)
}

// Flush makes chunks of all the rows appended so far.
func (w *Writer) Flush() {
	for p, staged := range w.staged {
		if staged != nil && staged.Len > 0 {
			w.seal(staged, p)
			staged.Reset(0)
		}
	}
}

// Chunks returns the chunks that the writer has made for a partition so far.
func (w *Writer) Chunks(partition int) []*Chunk { return w.chunks[partition] }

func (w *Writer) spillIfShort() error {
	if w.arena.ShouldSpill() {
		return w.Spill()
	}
	return nil
}

// Spill moves the writer's chunks to disk.
func (w *Writer) Spill() (err error) {
	if len(w.resident) == 0 {
		return nil
	}
	if w.file == nil {
		if w.file, err = newSpillFile(w.store.op.Query); err != nil {
			return err
		}
	}
	for _, c := range w.resident {
		if err := w.file.write(c); err != nil {
			return err
		}
		c.data = nil
		w.store.op.Profile.Spilled.Add(int64(c.Size))
	}
	w.resident = w.resident[:0]
	w.summary.Spilled = true
	w.arena.Clear()
	return nil
}

// finish leaves nothing in memory if anything was spilled, since memory is then better used by the consumer.
func (w *Writer) finish() error {
	w.Flush()
	w.staged = nil
	if w.file != nil {
		return w.Spill()
	}
	return nil
}

func (w *Writer) close() {
	w.arena.Close()
	if w.file != nil {
		w.file.close()
	}
}
