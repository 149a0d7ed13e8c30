package pipeline

import "sync/atomic"

// Progress counts the tasks of a query, for a display that reads it meanwhile.
// Tasks are counted as their phase starts, so the total grows. A nil Progress counts nothing.
type Progress struct{ done, total atomic.Int64 }

// Expect adds n tasks to the total.
func (p *Progress) Expect(n int) {
	if p != nil {
		p.total.Add(int64(n))
	}
}

// Advance counts one task as done.
func (p *Progress) Advance() {
	if p != nil {
		p.done.Add(1)
	}
}

// Read returns the tasks that are done and those known so far.
func (p *Progress) Read() (done, total int64) { return p.done.Load(), p.total.Load() }
