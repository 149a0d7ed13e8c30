package join

import (
	"github.com/joinsql/joinsql/internal/simd"
	"github.com/joinsql/joinsql/vector"
)

// hashIndex is a perfect hash table: a lookup reads exactly one slot, so it has
// no branch to mispredict and one cache miss, whose address is known in time to prefetch it.
//
// A key's hash picks a bucket of about two keys. The bucket's pilot, a byte
// chosen while building, is mixed into the hash to pick the slot, and was chosen
// so that no two keys share one. Consecutive buckets form a region with slots of
// its own, small enough to be built in the cache by one executor.
//
// An entry is a slot. Its first word holds the key, or 0; the rest belong to the table.
type hashIndex struct {
	slots       strided
	seed        uint64
	pilots      []uint8 // by bucket
	regions     []region
	regionShift uint // from a bucket to its region
}

// region is a range of slots.
type region struct{ start, size uint32 }

// regionSlots returns the slots for a region of so many keys. A quarter stay
// empty, which lets the last buckets find their pilots in a few tries.
func regionSlots(keys int) int { return keys + keys/3 + 4 }

// hashWord is one-to-one, so different keys can always be told apart by some pilot.
func hashWord(word, seed uint64) uint64 {
	word = (word + seed) * 0x9e3779b97f4a7c15
	return (word ^ word>>32) * 0xd6e8feb86659fd93
}

func bucketOf(hash uint64, buckets int) int32 { return int32(hash >> 32 * uint64(buckets) >> 32) }

// slotIn returns a key's slot within a region of the given size.
func slotIn(size uint32, hash uint64, pilot uint8) uint32 {
	return uint32((hash ^ uint64(pilot)*0x517cc1b727220a95) * 0x9e3779b97f4a7c15 >> 32 * uint64(size) >> 32)
}

// findStep is how many words are looked up together: enough to overlap their
// cache misses, and few enough that their slots are still in the nearest cache when compared.
const findStep = 256

func (h *hashIndex) find(words []uint64, scratch *lookup) (rows, entries []int32) {
	rows, entries = scratch.size(len(words))
	scratch.hashes = vector.Sized(scratch.hashes, len(words))
	findBuckets(words, scratch.hashes, entries, h.seed, len(h.pilots))
	var missing int32
	step := func(i int) (from, to int) {
		return min(max(i, 0)*findStep, len(words)), min(max(i+1, 0)*findStep, len(words))
	}
	// While one step's slots are compared, the next one's are on their way, and the pilots of the one after.
	for i := -2; i*findStep < len(words); i++ {
		if from, to := step(i + 2); len(h.pilots) > 8*cachedWords {
			simd.PrefetchBytes(h.pilots, entries[from:to], 1)
		}
		from, to := step(i + 1)
		h.findSlots(scratch.hashes[from:to], entries[from:to])
		h.prefetchSlots(entries[from:to])
		from, to = step(i)
		missing |= compareSlots(h.slots, words[from:to], entries[from:to])
	}
	if missing == 0 {
		return rows[:copy(rows, vector.AllRows(len(words)))], entries
	}
	n := keepFound(rows, entries)
	return rows[:n], entries[:n]
}

func (h *hashIndex) prefetchSlots(slots []int32) {
	h.slots.prefetch(slots)
	if h.slots.stride == 3 { // a slot of three words may end in the next cache line
		strided{h.slots.words[2:], 3}.prefetch(slots)
	}
}

// Inlined, the loops below run out of registers.
//
//go:noinline
func findBuckets(words, hashes []uint64, buckets []int32, seed uint64, count int) {
	hashes, buckets = hashes[:len(words)], buckets[:len(words)]
	for i, word := range words {
		hash := hashWord(word, seed)
		hashes[i], buckets[i] = hash, bucketOf(hash, count)
	}
}

// findSlots replaces each bucket by its key's slot.
//
//go:noinline
func (h *hashIndex) findSlots(hashes []uint64, buckets []int32) {
	pilots, regions, shift, hashes := h.pilots, h.regions, h.regionShift&31, hashes[:len(buckets)]
	for i, bucket := range buckets {
		r := regions[bucket>>shift]
		buckets[i] = int32(r.start + slotIn(r.size, hashes[i], pilots[bucket]))
	}
}

// compareSlots makes negative each slot that does not hold its word. It returns 0 if there is none.
//
//go:noinline
func compareSlots(table strided, words []uint64, slots []int32) (missing int32) {
	words = words[:len(slots)]
	for i, slot := range slots {
		// No word is 0 and present, though an empty slot holds 0.
		absent := -int32(vector.Count(table.words[int(slot)*table.stride] != words[i]) | vector.Count(words[i] == 0))
		slots[i] = slot | absent
		missing |= absent
	}
	return missing
}

// keepFound moves the entries that are not negative to the front, with their row numbers, and counts them.
//
//go:noinline
func keepFound(rows, entries []int32) (n int) {
	rows = rows[:len(entries)]
	for i, entry := range entries {
		rows[n], entries[n] = int32(i), entry
		n += int(^uint32(entry) >> 31)
	}
	return n
}
