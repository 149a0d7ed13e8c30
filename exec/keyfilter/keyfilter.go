// Package keyfilter summarises the join keys of held rows, so that the scan of
// the other side can drop rows and skip row groups that cannot match.
package keyfilter

import (
	"fmt"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/joinsql/joinsql/catalog"
	"github.com/joinsql/joinsql/exec/pipeline"
	"github.com/joinsql/joinsql/exec/rows"
	"github.com/joinsql/joinsql/internal/memory"
	"github.com/joinsql/joinsql/internal/simd"
	"github.com/joinsql/joinsql/types"
	"github.com/joinsql/joinsql/vector"
)

const (
	// maxListedKeys is the most keys that a domain lists one by one.
	maxListedKeys   = 1024
	bloomBitsPerKey = 16
	// A bitmap is exact and quicker to test, so it may be larger than the Bloom filter.
	bitmapBitsPerKey = 128
	cachedBits       = 4 << 20
)

// Domain returns the bounds of a column of a finished store, and its values if
// they are few, as type t. That is the column's, or another integer type.
func Domain(store *rows.Store, column int, t types.Type) (catalog.Domain, error) {
	summary := store.Summary().Columns[column]
	domain := catalog.Domain{NotNull: true}
	if t.Physical().FitsInt64() && summary.Min <= summary.Max {
		domain.Min, domain.Max = clamp(summary.Min, t), clamp(summary.Max, t)
	}
	if store.Summary().Rows > maxListedKeys {
		return domain, nil
	}
	values, reader := []types.Value{}, store.NewReader()
	for _, chunk := range store.Chunks(pipeline.Partition{}) {
		b, err := reader.Read(chunk)
		if err != nil {
			return domain, err
		}
		for row := range b.Len {
			if v := b.Columns[column].Value(row); !v.IsNull() && t.IsInteger() {
				values = append(values, clamp(v.Int(), t))
			} else if !v.IsNull() {
				values = append(values, v)
			}
		}
	}
	slices.SortFunc(values, types.Compare)
	domain.Values = slices.CompactFunc(values, func(a, b types.Value) bool { return types.Compare(a, b) == 0 })
	return domain, nil
}

func clamp(n int64, t types.Type) types.Value {
	low, high := t.Physical().IntegerRange()
	return types.IntValue(t, min(max(n, low), high))
}

// Filter is a set of keys: an exact bitmap over their range if that is small,
// and otherwise a Bloom filter that keeps all four bits of a key in one word.
type Filter struct {
	words []uint64
	exact bool
	min   int64
}

// New returns a filter of a column of a finished store, or nil if there is no memory for one.
func New(q *pipeline.Query, s *pipeline.Scheduler, store *rows.Store, column int, reservation *memory.Reservation) (*Filter, error) {
	summary, count := store.Summary().Columns[column], uint64(store.Summary().Rows)
	f, size := &Filter{min: summary.Min}, count*bloomBitsPerKey/64+1
	if span := uint64(summary.Max - summary.Min); store.Types()[column].Physical().FitsInt64() && span < max(bitmapBitsPerKey*count, cachedBits) {
		f.exact, size = true, span/64+2 // the last word stays empty, for keys out of range
	}
	if size >= 1<<31 || !reservation.Fits(8*int64(size)) {
		return nil, nil
	}
	f.words = memory.Make[uint64](reservation, int(size))
	scratch := make([]Scratch, q.Executors)
	return f, store.Each(s, store.Chunks(pipeline.Partition{}), func(e *pipeline.Executor, _ int, b *vector.Batch) error {
		f.add(b.Columns[column].Flat(), &scratch[e.ID])
		return nil
	})
}

func (f *Filter) String() string {
	if f.exact {
		return fmt.Sprintf("bitmap of %d bytes", 8*len(f.words))
	}
	return fmt.Sprintf("Bloom filter of %d bytes", 8*len(f.words))
}

// Scratch is one executor's space for using a filter.
type Scratch struct {
	ints     []int64
	hashes   []uint64
	words    []int32
	rows     []int32
	gathered *vector.Vector
}

func (f *Filter) add(v *vector.Vector, scratch *Scratch) {
	scratch.rows = v.SelectValid(vector.AllRows(v.Len()), scratch.rows)
	if f.exact {
		values := v.Int64s(&scratch.ints)
		for _, row := range scratch.rows {
			offset := uint64(values[row] - f.min)
			atomic.OrUint64(&f.words[offset>>6], 1<<(offset&63))
		}
		return
	}
	f.locate(v, scratch)
	for _, row := range scratch.rows {
		atomic.OrUint64(&f.words[scratch.words[row]], bloomBits(scratch.hashes[row]))
	}
}

// locate hashes each row of a flat vector and finds its word of the Bloom filter.
func (f *Filter) locate(v *vector.Vector, scratch *Scratch) {
	hashes := vector.Sized(scratch.hashes, v.Len())
	if v.Physical().FitsInt64() {
		for i, value := range v.Int64s(&scratch.ints)[:len(hashes)] {
			word := uint64(value) * 0x9e3779b97f4a7c15
			hashes[i] = (word ^ word>>32) * 0xd6e8feb86659fd93
		}
	} else {
		vector.Hash(hashes, v)
	}
	words, count := vector.Sized(scratch.words, len(hashes)), uint64(len(f.words))
	for i, hash := range hashes {
		words[i] = int32(hash >> 32 * count >> 32)
	}
	if len(f.words) > cachedBits/64 {
		simd.Prefetch(f.words, words, 1)
	}
	scratch.hashes, scratch.words = hashes, words
}

// bloomPatterns are words with four bits set. Rotating one is quicker than setting the bits one by one.
var bloomPatterns = func() (patterns [256]uint64) {
	seed := uint64(0)
	for i := range patterns {
		for ; bits.OnesCount64(patterns[i]) < 4; seed++ {
			patterns[i] |= 1 << (vector.Mix(seed) & 63)
		}
	}
	return patterns
}()

func bloomBits(hash uint64) uint64 {
	return bits.RotateLeft64(bloomPatterns[uint8(hash>>24)], int(hash>>18&63))
}

// Select returns those of rows whose value in v may be a key. The result is borrowed from scratch.
func (f *Filter) Select(v *vector.Vector, rows []int32, scratch *Scratch) []int32 {
	if len(rows) < v.Len() {
		if scratch.gathered == nil {
			scratch.gathered = vector.New(v.Type())
		}
		scratch.gathered.Gather(v, rows)
		v = scratch.gathered
	}
	v, out := v.Flat(), vector.Sized(scratch.rows, len(rows))
	switch {
	case !f.exact:
		f.locate(v, scratch)
		out = f.testBloom(scratch.hashes, scratch.words, out)
	case v.Physical() == types.PhysInt32:
		out = testBitmap(f, vector.Values[int32](v), out)
	default:
		out = testBitmap(f, v.Int64s(&scratch.ints), out)
	}
	if v.MayHaveNulls() {
		out = v.SelectValid(out, out)
	}
	if rows[len(rows)-1] != int32(len(rows)-1) { // out has positions among rows
		vector.Take(out, rows, out)
	}
	scratch.rows = out
	return out
}

//go:noinline
func (f *Filter) testBloom(hashes []uint64, words, out []int32) []int32 {
	n, table := 0, f.words
	for i, word := range words[:len(hashes)] {
		out[n] = int32(i)
		n += vector.Count(bloomBits(hashes[i])&^table[word] == 0)
	}
	return out[:n]
}

//go:noinline
func testBitmap[T vector.Signed](f *Filter, values []T, out []int32) []int32 {
	n, words, last, low := 0, f.words, uint64(len(f.words)-1), f.min
	for i, value := range values {
		offset := uint64(int64(value) - low)
		out[n] = int32(i)
		n += int(words[min(offset>>6, last)] >> (offset & 63) & 1)
	}
	return out[:n]
}
