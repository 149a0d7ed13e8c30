package join

import (
	"cmp"
	"errors"
	"math/bits"
	"slices"

	"github.com/joinsql/joinsql/exec/pipeline"
	"github.com/joinsql/joinsql/internal/memory"
	"github.com/joinsql/joinsql/vector"
)

const (
	keysPerBucket  = 2
	minRegionShift = 12
	maxRegions     = 1024 // each is a stream of writes while rows are scattered
)

var (
	errRepeats = errors.New("build keys repeat")
	errNoPilot = errors.New("no pilot separates a bucket's keys")
)

// hashBuilder builds a hashIndex without atomics. It scatters each row, as a
// record of its key and its packed columns, into its region, and then arranges
// each region on one executor.
//
// With unique keys the records become the slots. Otherwise they are sorted by
// key, and the slots, in an array of their own, hold the range of each key.
type hashBuilder struct {
	*builder
	index   *hashIndex
	records strided
	areas   []region // of records, by region
}

func (b *builder) fillHash() error {
	for seed := uint64(0); ; seed++ {
		buckets := b.total()/keysPerBucket + 1
		index := &hashIndex{seed: vector.Mix(seed), pilots: memory.Make[uint8](b.memory, buckets)}
		index.regionShift = uint(max(minRegionShift, bits.Len(uint(buckets/maxRegions))))
		h := &hashBuilder{builder: b, index: index}
		if err := h.build(); !errors.Is(err, errNoPilot) {
			return err
		}
	}
}

func (h *hashBuilder) build() error {
	if err := h.scatter(); err != nil {
		return err
	}
	h.table.index, h.keyed = h.index, h.records
	h.rows, h.count, h.ranges = strided{h.records.words[1:], h.records.stride}, len(h.records.words)/h.records.stride, strided{}
	h.index.slots, h.index.regions = h.records, h.areas
	err := errRepeats
	if len(h.pass.bounds) == 0 {
		err = h.eachRegion(h.arrangeUnique)
	}
	if !errors.Is(err, errRepeats) {
		return err
	}
	keys := make([]int, len(h.areas))
	if err = h.eachRegion(func(a *arranger, r int) error { keys[r] = h.sortRecords(a, r); return nil }); err != nil {
		return err
	}
	h.index.regions, h.index.slots = h.allot(keys, 2)
	h.ranges = strided{h.index.slots.words[1:], 2}
	return h.eachRegion(h.arrangeRanges)
}

// allot gives each region slots of stride words for its keys.
func (h *hashBuilder) allot(keys []int, stride int) ([]region, strided) {
	regions, total := make([]region, len(keys)), 0
	for r, n := range keys {
		regions[r] = region{uint32(total), uint32(regionSlots(n))}
		total += regionSlots(n)
	}
	return regions, strided{memory.Make[uint64](h.memory, total*stride), stride}
}

// scatter counts each task's rows in each region, so that tasks then write without sharing a cursor.
func (h *hashBuilder) scatter() error {
	regions, tasks := (len(h.index.pilots)-1)>>h.index.regionShift+1, min(len(h.chunks), 4*h.s.Width())
	cursors := make([]int32, tasks*regions)
	err := h.eachInTasks(tasks, func(scratch *buildScratch, task, _ int, _ *vector.Batch) {
		counts := cursors[task*regions:][:regions]
		_, targets := h.regionsOf(scratch)
		for _, r := range targets {
			counts[r]++
		}
	})
	if err != nil {
		return err
	}
	counts := make([]int, regions)
	for i, n := range cursors {
		cursors[i] = int32(counts[i%regions])
		counts[i%regions] += int(n)
	}
	h.areas, h.records = h.allot(counts, 1+h.layout.width())
	return h.eachInTasks(tasks, func(scratch *buildScratch, task, chunk int, batch *vector.Batch) {
		next := cursors[task*regions:][:regions]
		rows, targets := h.regionsOf(scratch)
		for i, r := range targets {
			targets[i] = int32(h.areas[r].start) + next[r]
			next[r]++
		}
		h.records.prefetch(targets)
		h.records.scatter(targets, strided{scratch.words, 1}, rows)
		h.place(scratch, chunk, batch, strided{h.records.words[1:], h.records.stride}, rows, targets)
	})
}

// regionsOf returns the rows of a chunk that have a key, and their regions.
func (h *hashBuilder) regionsOf(scratch *buildScratch) (rows, regions []int32) {
	rows, regions = scratch.size(len(scratch.words))
	seed, buckets, shift, n := h.index.seed, len(h.index.pilots), h.index.regionShift&31, 0
	for i, word := range scratch.words {
		rows[n], regions[n] = int32(i), bucketOf(hashWord(word, seed), buckets)>>shift
		n += vector.Count(word != 0)
	}
	return rows[:n], regions[:n]
}

func (h *hashBuilder) eachRegion(visit func(a *arranger, region int) error) error {
	return h.s.Parallel(len(h.areas), func(e *pipeline.Executor, r int) error { return visit(&h.scratch[e.ID].arranger, r) })
}

// arranger is one executor's space for a region.
type arranger struct {
	records        []uint64 // a copy
	unsorted, keys []hashed // keys is by bucket
	starts         []int32  // of each bucket in keys, and then the end
	bySize         []int32  // buckets, largest first
	taken          []bool   // by slot
	slots          []uint32 // of each of keys
}

// hashed is a record and the hash of its key.
type hashed struct {
	hash   uint64
	record int32
	bucket int32 // within the region
}

func (h *hashBuilder) area(r int) strided {
	area, stride := h.areas[r], h.records.stride
	return strided{h.records.words[int(area.start)*stride:][:int(area.size)*stride], stride}
}

func (h *hashBuilder) pilotsOf(r int) []uint8 {
	pilots := h.index.pilots[r<<h.index.regionShift:]
	return pilots[:min(len(pilots), 1<<h.index.regionShift)]
}

// load lists the records of a region by bucket, keeping their order. With
// firstOnly, it lists only the first record of each run of one key.
func (h *hashBuilder) load(a *arranger, r int, firstOnly bool) {
	area, first := h.area(r), int32(r<<h.index.regionShift)
	a.starts = vector.Sized(a.starts, len(h.pilotsOf(r))+2)
	clear(a.starts)
	unsorted, starts, previous := a.unsorted[:0], a.starts, uint64(0)
	for record := range int32(h.areas[r].size) {
		if word := *area.at(record); word != 0 && (word != previous || !firstOnly) {
			hash := hashWord(word, h.index.seed)
			bucket := bucketOf(hash, len(h.index.pilots)) - first
			unsorted, previous = append(unsorted, hashed{hash, record, bucket}), word
			starts[bucket+2]++
		}
	}
	for i := 2; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	keys := vector.Sized(a.keys, len(unsorted))
	for _, key := range unsorted {
		keys[starts[key.bucket+1]] = key
		starts[key.bucket+1]++
	}
	a.unsorted, a.keys, a.starts = unsorted, keys, starts[:len(starts)-1]
}

// rewrite moves the record of each of a.keys to where target says.
func (h *hashBuilder) rewrite(a *arranger, r int, targets []uint32) {
	area := h.area(r)
	a.records = append(a.records[:0], area.words...)
	clear(area.words)
	for w := range area.stride {
		to, from, stride := area.words[w:], a.records[w:], area.stride
		for i, key := range a.keys {
			to[int(targets[i])*stride] = from[int(key.record)*stride]
		}
	}
}

func (h *hashBuilder) arrangeUnique(a *arranger, r int) error {
	h.load(a, r, false)
	if h.exists {
		a.dropRepeats()
	}
	if err := a.findPilots(h.pilotsOf(r), h.areas[r].size); err != nil {
		return err
	}
	h.rewrite(a, r, a.slots)
	return nil
}

// sortBuckets brings equal keys together.
func (a *arranger) sortBuckets() {
	for b := range len(a.starts) - 1 {
		if keys := a.keys[a.starts[b]:a.starts[b+1]]; len(keys) > maxInsertionSort {
			slices.SortStableFunc(keys, func(x, y hashed) int { return cmp.Compare(x.hash, y.hash) })
		} else {
			for i := 1; i < len(keys); i++ {
				for j := i; j > 0 && keys[j].hash < keys[j-1].hash; j-- {
					keys[j], keys[j-1] = keys[j-1], keys[j]
				}
			}
		}
	}
}

const maxInsertionSort = 24

func (a *arranger) dropRepeats() {
	a.sortBuckets()
	a.keys = slices.CompactFunc(a.keys, func(x, y hashed) bool { return x.hash == y.hash })
	clear(a.starts)
	for _, key := range a.keys {
		a.starts[key.bucket+1]++
	}
	for i := 1; i < len(a.starts); i++ {
		a.starts[i] += a.starts[i-1]
	}
}

// sortRecords puts the records of a region in order of key, at its start, and returns the number of keys.
func (h *hashBuilder) sortRecords(a *arranger, r int) (keys int) {
	h.load(a, r, false)
	a.sortBuckets()
	a.slots = vector.Sized(a.slots, len(a.keys))
	for i := range a.keys {
		a.slots[i] = uint32(i)
		keys += vector.Count(i == 0 || a.keys[i].hash != a.keys[i-1].hash)
	}
	h.rewrite(a, r, a.slots)
	return keys
}

func (h *hashBuilder) arrangeRanges(a *arranger, r int) error {
	h.load(a, r, true)
	slots, area := h.index.regions[r], h.area(r)
	if err := a.findPilots(h.pilotsOf(r), slots.size); err != nil {
		return err
	}
	for i, key := range a.keys {
		word, end := *area.at(key.record), key.record+1
		if i+1 < len(a.keys) {
			end = a.keys[i+1].record
		}
		for *area.at(end) == word { // the last key's records end at an empty one
			end++
		}
		slot := int32(slots.start + a.slots[i])
		*h.index.slots.at(slot), *h.ranges.at(slot) = word, uint64(h.areas[r].start+uint32(end))<<32|uint64(end-key.record)
	}
	return nil
}
