// Package window computes window functions.
package window

import (
	"github.com/joinsql/joinsql/exec/pipeline"
	"github.com/joinsql/joinsql/internal/sqlerr"
	"github.com/joinsql/joinsql/planner/physical"
)

// New returns the stream of a Window.
func New(pipeline.Operator, *physical.Window, pipeline.Stream) (pipeline.Stream, error) {
	return nil, sqlerr.Unsupported.New("window functions cannot be run")
}
