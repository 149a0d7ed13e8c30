package physical

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/joinsql/joinsql/internal/memory"
)

// Profile is what the operators of a query measured. Operators are added as their stage starts.
type Profile map[Node]*NodeProfile

// NodeProfile is what one operator measured. It is safe for concurrent use.
type NodeProfile struct {
	Rows    atomic.Int64 // output
	Nanos   atomic.Int64 // over all executors, apart from its inputs and its consumer
	Spilled atomic.Int64 // bytes written to disk
	Memory  memory.Gauge

	mu    sync.Mutex
	notes []string
	tasks []int64
}

// Note records, once, something that the operator decided or counted while it ran.
func (p *NodeProfile) Note(format string, args ...any) {
	note := fmt.Sprintf(format, args...)
	p.mu.Lock()
	defer p.mu.Unlock()
	if !slices.Contains(p.notes, note) {
		p.notes = append(p.notes, note)
	}
}

// Notes returns what Note recorded.
func (p *NodeProfile) Notes() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.notes)
}

// AddTask records the input rows of one task of a shuffled join.
func (p *NodeProfile) AddTask(rows int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tasks = append(p.tasks, int64(rows))
}

// Deal returns the rows that each of n executors gets if the recorded tasks
// are dealt, largest first, to whichever has the fewest.
func (p *NodeProfile) Deal(n int) []int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.tasks) == 0 {
		return nil
	}
	loads := make([]int64, n)
	for _, rows := range slices.Backward(slices.Sorted(slices.Values(p.tasks))) {
		loads[slices.Index(loads, slices.Min(loads))] += rows
	}
	return loads
}
