package join

import (
	"math/bits"
	"sync/atomic"

	"github.com/joinsql/joinsql/internal/simd"
	"github.com/joinsql/joinsql/vector"
)

// cachedWords is the size up to which a table is taken to stay in the cache, and is not prefetched.
const cachedWords = 32 << 10

// index gives each distinct key word of the build side an entry number.
type index interface {
	// find returns the rows whose word has an entry, in order, and those entries.
	// The caller may overwrite both lists.
	find(words []uint64, scratch *lookup) (rows, entries []int32)
}

// lookup is one executor's scratch space for an index.
type lookup struct{ rows, entries, retry []int32 }

func (l *lookup) size(n int) (rows, entries []int32) {
	l.rows, l.entries = vector.Sized(l.rows, n), vector.Sized(l.entries, n)
	return l.rows, l.entries
}

// denseIndex is a bitmap over the range of the keys. A key's entry is the number
// of keys below it, so there are no collisions and no empty entries, and keys
// that are probed in order are found in order. Each cell has 32 bits of the
// bitmap in its low half and the number of keys in earlier cells in its high half.
type denseIndex struct{ cells []uint64 }

// denseCells returns the length of a denseIndex, or 0 if a hash table would be smaller or as quick.
func denseCells(coder *keyCoder, count int) int {
	if !coder.exact || coder.span > uint64(max(128*count, min(2048*count, 4<<20), 64)) {
		return 0
	}
	return int(coder.span/32) + 2 // the last cell stays empty, for words out of range
}

// add notes the words of some build rows. Executors call it at once.
func (d denseIndex) add(words []uint64) {
	var cell, pending uint64
	for _, word := range words {
		if word>>5 != cell {
			atomic.OrUint64(&d.cells[cell], pending)
			cell, pending = word>>5, 0
		}
		pending |= uint64(vector.Count(word != 0)) << (word & 31)
	}
	atomic.OrUint64(&d.cells[cell], pending)
}

// rank completes the index and returns its number of entries.
func (d denseIndex) rank() int {
	var total uint64
	for i, cell := range d.cells {
		d.cells[i] = cell | total<<32
		total += uint64(bits.OnesCount64(cell))
	}
	return int(total)
}

func (d denseIndex) find(words []uint64, scratch *lookup) (rows, entries []int32) {
	rows, entries = scratch.size(len(words))
	cells, last, n := d.cells, uint64(len(d.cells)-1), 0
	for i, word := range words {
		rows[n] = int32(i)
		n += int(cells[min(word>>5, last)] >> (word & 31) & 1)
	}
	rows, entries = rows[:n], entries[:n]
	for i, row := range rows {
		word := words[row]
		cell := cells[word>>5]
		entries[i] = int32(cell>>32) + int32(bits.OnesCount32(uint32(cell)&(1<<(word&31)-1)))
	}
	return rows, entries
}

// hashIndex is a hash table with linear probing. An entry is a slot of stride
// words; the first holds the key, or 0, and the rest belong to the table.
type hashIndex struct {
	words  []uint64
	stride int
	slots  int32
}

// hashSlots returns how many slots hold count keys: many while they stay in the cache.
func hashSlots(count int) int { return max(count+count*3/4, min(4*count, cachedWords), 4) }

// start sets each of slots to where its word is first looked for, and prefetches them.
func (h *hashIndex) start(words []uint64, slots []int32) {
	slots, count := slots[:len(words)], uint64(h.slots)
	for i, word := range words {
		word *= 0x9e3779b97f4a7c15
		word = (word ^ word>>32) * 0xd6e8feb86659fd93
		slots[i] = int32(word >> 32 * count >> 32)
	}
	if len(h.words) > cachedWords {
		simd.Prefetch(h.words, slots, h.stride)
	}
}

// insert is like find, but claims an entry for each word that lacks one, and
// reports whether any had one already. Executors call it at once.
func (h *hashIndex) insert(words []uint64, scratch *lookup) (rows, entries []int32, repeats bool) {
	rows, entries = scratch.size(len(words))
	h.start(words, entries)
	n := 0
	for i, word := range words {
		if word == 0 {
			continue
		}
		slot := entries[i]
		for {
			at := &h.words[int(slot)*h.stride]
			found := atomic.LoadUint64(at)
			if found == 0 {
				if atomic.CompareAndSwapUint64(at, 0, word) {
					break
				}
				continue
			}
			if found == word {
				repeats = true
				break
			}
			if slot++; slot == h.slots {
				slot = 0
			}
		}
		rows[n], entries[n] = int32(i), slot
		n++
	}
	return rows[:n], entries[:n], repeats
}

// find works in rounds without branches on the data: each round compares one
// slot for every word still being looked for.
func (h *hashIndex) find(words []uint64, scratch *lookup) (rows, entries []int32) {
	rows, entries = scratch.size(len(words))
	h.start(words, entries)
	scratch.retry = vector.Sized(scratch.retry, len(words))
	retry := scratch.retry[:h.compare(words, vector.AllRows(len(words)), entries, scratch.retry)]
	for len(retry) > 0 {
		for _, row := range retry {
			slot := ^entries[row] + 1
			entries[row] = slot & -int32(vector.Count(slot != h.slots))
		}
		retry = retry[:h.compare(words, retry, entries, retry)]
	}
	n := 0
	for i, slot := range entries {
		rows[n], entries[n] = int32(i), slot
		n += vector.Count(slot >= 0)
	}
	return rows[:n], entries[:n]
}

// compare inverts the slot of each of rows unless it holds the row's word, and
// lists in retry those whose slot holds another. It returns how many there are.
func (h *hashIndex) compare(words []uint64, rows, slots, retry []int32) int {
	table, stride, n := h.words, h.stride, 0
	for _, row := range rows {
		slot := slots[row]
		found := table[int(slot)*stride]
		occupied, differs := vector.Count(found != 0), vector.Count(found != words[row])
		slots[row] = slot ^ -int32(differs|(occupied^1))
		retry[n] = row
		n += differs & occupied
	}
	return n
}
