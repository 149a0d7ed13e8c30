package join

import "github.com/joinsql/joinsql/vector"

// maxBucketKeys is more than any bucket has, unless its keys repeat or were made to collide.
const maxBucketKeys = 31

// findPilots gives each of a.keys a slot of its own. The largest buckets go first, while most slots are free.
func (a *arranger) findPilots(pilots []uint8, size uint32) error {
	var ends [maxBucketKeys + 2]int32
	for b := range pilots {
		ends[maxBucketKeys+1-min(a.starts[b+1]-a.starts[b], maxBucketKeys)]++
	}
	for i := 1; i < len(ends); i++ {
		ends[i] += ends[i-1]
	}
	a.bySize = vector.Sized(a.bySize, len(pilots))
	for b := range pilots {
		at := &ends[maxBucketKeys-min(a.starts[b+1]-a.starts[b], maxBucketKeys)]
		a.bySize[*at] = int32(b)
		*at++
	}
	a.taken, a.slots = vector.Sized(a.taken, int(size)), vector.Sized(a.slots, len(a.keys))
	clear(a.taken)
	for _, b := range a.bySize[:ends[maxBucketKeys-1]] {
		keys := a.keys[a.starts[b]:a.starts[b+1]]
		pilot, ok := findPilot(keys, a.slots[a.starts[b]:], a.taken)
		if !ok {
			return whyNoPilot(keys)
		}
		pilots[b] = pilot
	}
	return nil
}

func findPilot(keys []hashed, slots []uint32, taken []bool) (uint8, bool) {
	size, slots := uint32(len(taken)), slots[:len(keys)]
	for pilot := 0; pilot < 256 && len(keys) <= maxBucketKeys; pilot++ {
		clashes := 0
		for i := range keys {
			slots[i] = slotIn(size, keys[i].hash, uint8(pilot))
			clashes += vector.Count(taken[slots[i]])
		}
		if clashes == 0 && claimAll(slots, taken) {
			return uint8(pilot), true
		}
	}
	return 0, false
}

// claimAll takes free slots, unless two of them are the same.
func claimAll(slots []uint32, taken []bool) bool {
	for i, slot := range slots {
		if taken[slot] {
			for _, claimed := range slots[:i] {
				taken[claimed] = false
			}
			return false
		}
		taken[slot] = true
	}
	return true
}

func whyNoPilot(keys []hashed) error {
	seen := map[uint64]bool{}
	for _, key := range keys {
		if seen[key.hash] {
			return errRepeats
		}
		seen[key.hash] = true
	}
	return errNoPilot
}
