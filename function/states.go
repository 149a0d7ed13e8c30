package function

import "slices"

// States is a view of the states of one aggregate call. State i begins at
// Words[i*Stride], so that a table can keep a group's keys and all its states
// in one row. A state of zeros has seen no rows.
type States struct {
	Words  []uint64
	Stride int
	Blobs  *Blobs
}

// NewStates returns n empty states in memory of their own.
func NewStates(layout Layout, n int) States {
	return States{Words: make([]uint64, n*layout.Words), Stride: layout.Words, Blobs: &Blobs{}}
}

// At returns the words from state id on.
func (s *States) At(id int32) []uint64 { return s.Words[int(id)*s.Stride:] }

// Reset leaves n empty states. It is for states that came from NewStates.
func (s *States) Reset(n int) {
	s.Words = slices.Grow(s.Words[:0], n*s.Stride)[:n*s.Stride]
	clear(s.Words)
	s.Blobs.Reset()
}

// Size returns the bytes held by states that came from NewStates.
func (s *States) Size() int { return 8*cap(s.Words) + s.Blobs.Size() }

// Blob returns the part of state id that varies in size.
func (s *States) Blob(id int32) []byte {
	if handle := s.At(id)[0]; handle != 0 {
		return s.Blobs.list[handle-1]
	}
	return nil
}

// HasBlob reports whether state id has been given a blob, even an empty one.
func (s *States) HasBlob(id int32) bool { return s.At(id)[0] != 0 }

// SetBlob gives state id a blob, which is usually its old one changed or appended to.
func (s *States) SetBlob(id int32, blob []byte) {
	handle, blobs := &s.At(id)[0], s.Blobs
	if *handle == 0 {
		blobs.list = append(blobs.list, nil)
		*handle = uint64(len(blobs.list))
	}
	held := &blobs.list[*handle-1]
	blobs.bytes += cap(blob) - cap(*held)
	*held = blob
}

// Blobs holds the parts of states that vary in size.
type Blobs struct {
	list  [][]byte
	bytes int
}

// Size returns the bytes that the blobs take.
func (b *Blobs) Size() int {
	const sliceHeader = 24
	return b.bytes + sliceHeader*cap(b.list)
}

// Reset frees every blob. The states that had one must be zeroed.
func (b *Blobs) Reset() { *b = Blobs{} }
