package memory

const firstArenaBlock = 4 << 10

// Arena carves small pieces from the blocks of a reservation. Pieces are
// freed together, by clearing the reservation. One goroutine uses an arena.
type Arena struct {
	*Reservation
	free []byte
	next int
}

// Allocate returns size zero bytes, aligned to 8.
func (a *Arena) Allocate(size int) []byte { return a.AllocateInRun(size)[:size:size] }

// AllocateInRun is Allocate with a capacity that runs on over the next pieces of the block.
func (a *Arena) AllocateInRun(size int) []byte {
	padded := (size + 7) &^ 7
	if padded > len(a.free) {
		// Blocks grow with use, but stay a small part of a tight limit.
		largest := int(min(4*hugePage, a.account.Limit()/128))
		a.next = min(max(4*a.next, firstArenaBlock), largest)
		a.free = Make[byte](a.Reservation, max(a.next, padded))
	}
	piece := a.free[:size]
	a.free = a.free[padded:]
	return piece
}

// Clear frees every piece.
func (a *Arena) Clear() {
	a.free = nil
	a.Reservation.Clear()
}
