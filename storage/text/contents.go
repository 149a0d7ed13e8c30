package text

import (
	"bytes"
	"context"
	"sync"

	"github.com/joinsql/joinsql/catalog"
	"github.com/joinsql/joinsql/function/cast"
	"github.com/joinsql/joinsql/storage"
	"github.com/joinsql/joinsql/types"
	"github.com/joinsql/joinsql/vector"
)

// Grid is the cells of some columns for at most vector.BatchSize rows.
type Grid struct {
	Columns []int    // positions in the schema
	Cells   [][]Cell // for each of Columns, with room for a batch
	Rows    int

	records Records
}

// Splitter fills a grid, which has no rows, from the start of a block. Its result is as for Input.Walk.
type Splitter func(b Block, grid *Grid) (int, error)

// Decoder reads the cells of one column, for one executor.
type Decoder struct {
	Parse cast.Parser
	// Plain means that a cell which is not empty and does not start with Special is a string
	// as it stands, and that if it looks like an integer it is that integer.
	Plain   bool
	Special byte
	// Quoted means instead that a string is plain if it is in double quotes and has no backslash.
	Quoted bool
}

// Syntax is how a format reads one file.
type Syntax interface {
	// Parts divides the file. Its error may be a Fault.
	Parts(ctx context.Context) ([]storage.Part, error)
	Splitter(r Range, columns []int) Splitter
	Decoder(column int) Decoder
}

// Contents is the storage.Contents of a text file.
type Contents struct {
	Input   *Input
	Columns []types.Field
	Syntax  Syntax
	Mode    Mode
	Rows    int64 // may be an estimate
	// Counted means that Syntax checks every record to divide the file, so that the rows of its parts are exact.
	Counted bool

	mu    sync.Mutex
	parts []storage.Part
}

// Schema implements storage.Contents.
func (c *Contents) Schema() []types.Field { return c.Columns }

// Stats implements storage.Contents.
func (c *Contents) Stats() *catalog.Stats {
	return &catalog.Stats{Rows: c.Rows, Bytes: c.Input.File.Size}
}

// Parts implements storage.Contents.
func (c *Contents) Parts(ctx context.Context, _ map[int]catalog.Domain) ([]storage.Part, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.parts == nil {
		parts, err := c.Syntax.Parts(ctx)
		if err != nil {
			return nil, c.Input.Explain(err)
		}
		c.parts = parts
	}
	return c.parts, nil
}

const usualCompression = 5

// EstimateRows scales up the lines at the start of the text.
func (in *Input) EstimateRows(head Block) int64 {
	lines := int64(bytes.Count(head.Data, []byte{'\n'}))
	if head.Last {
		return max(lines, 1)
	}
	size := in.File.Size
	if in.codec != nil {
		size *= usualCompression
	}
	return max(lines, lines*size/headSize, 1)
}

// Lines divides a file whose records are lines, of which it has about so many.
func (in *Input) Lines(ctx context.Context, from, rows int64) ([]storage.Part, error) {
	ranges, err := in.Divide(ctx, from, NextLine)
	parts := make([]storage.Part, len(ranges))
	for i, r := range ranges {
		parts[i] = r.Part(max(rows/int64(len(ranges)), 1))
	}
	return parts, err
}

// Delimited returns the Splitter of a dialect. fields has the place in a record of each column of the schema.
// keep, if not nil, says whether a record is a row.
func Delimited(d *Dialect, fields []int, keep func(b Block, record []Cell) (bool, error)) Splitter {
	return func(b Block, grid *Grid) (int, error) {
		used, fault := grid.records.Split(b, d, vector.BatchSize)
		for i := range grid.records.Len() {
			record := grid.records.Record(i)
			if keep != nil {
				if kept, err := keep(b, record); err != nil {
					return 0, err
				} else if !kept {
					continue
				}
			}
			for k, column := range grid.Columns {
				cell := Missing
				if field := fields[column]; field < len(record) {
					cell = record[field]
				}
				grid.Cells[k][grid.Rows] = cell
			}
			grid.Rows++
		}
		return used, fault
	}
}

// Sequence returns 0 to n-1.
func Sequence(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}
