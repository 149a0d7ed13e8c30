package physical

import (
	"sync/atomic"

	"github.com/joinsql/joinsql/internal/memory"
)

// NodeProfile is what one operator measured.
type NodeProfile struct {
	Rows    atomic.Int64 // output
	Nanos   atomic.Int64 // over all executors, apart from its inputs and its consumer
	Spilled atomic.Int64 // bytes written to disk
	Memory  memory.Gauge
}
