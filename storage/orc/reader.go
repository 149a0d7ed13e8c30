package orc

import (
	"context"
	"fmt"
	"os"

	"github.com/joinsql/joinsql/catalog"
	"github.com/joinsql/joinsql/storage"
	"github.com/joinsql/joinsql/vector"
)

// batchElements is about the most values of one node that a batch should hold.
const batchElements = 1 << 18

// requested is a column of a request.
type requested struct {
	*column
	position int // in the file's schema
	started  bool
	row      int64 // the next that the column would return
}

// reader is the storage.Reader of ORC, and the catalog.Rows that it emits.
type reader struct {
	stripeSource
	handle  *os.File // of contents, once it has been needed
	stripe  int
	columns []requested

	from, to  int64 // the rows of the batch
	batchRows int64
}

// NewReader implements storage.Format.
func (Format) NewReader() storage.Reader { return &reader{} }

func (r *reader) Read(ctx context.Context, file storage.Contents, part storage.Part, request *catalog.ScanRequest, emit func(catalog.Rows) error) error {
	if c := file.(*contents); c != r.contents {
		r.closeFile()
		r.contents = c
	}
	r.stripe = part.Index
	if err := r.prepare(request.Columns); err != nil {
		return err
	}
	for r.to = 0; r.to < part.Rows; {
		if err := ctx.Err(); err != nil {
			return err
		}
		r.from, r.to = r.to, min(r.to+r.batchRows, part.Rows)
		if err := emit(r); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) prepare(columns []int) (err error) {
	if r.batchRows = vector.BatchSize; len(columns) == 0 {
		return nil
	}
	if r.in.source == nil {
		if r.handle, err = r.file.Open(); err != nil {
			return err
		}
		r.in.source = r.handle
	}
	if r.in.compression = r.compression; r.in.blocks == nil {
		r.in.blocks = idleBlocks.Get().(*blocks)
	}
	if err := r.load(r.stripes[r.stripe]); err != nil {
		return r.file.Failure(fmt.Errorf("stripe %d, %w", r.stripe, err))
	}
	for i, position := range columns {
		if i == len(r.columns) {
			r.columns = append(r.columns, requested{})
		}
		c, n := r.columns[i].column, r.root.children[position]
		if c == nil || !sameShape(c.node, n) {
			c = newColumn(n)
		}
		r.columns[i] = requested{column: c, position: position}
		r.batchRows = min(r.batchRows, max(batchElements/r.valuesPerRow(n), 1))
	}
	return nil
}

func (r *reader) Len() int { return int(r.to - r.from) }

func (r *reader) Column(i int) (*vector.Vector, error) {
	c := &r.columns[i]
	v, err := r.catchUp(c)
	if err != nil {
		where := fmt.Sprintf("stripe %d, column %s, from row %d", r.stripe, r.Schema()[c.position].Name, c.row)
		return nil, r.file.Failure(fmt.Errorf("%s: %w", where, err))
	}
	return v, nil
}

// catchUp returns a column of the batch, after reading those of earlier batches that were not asked for.
func (r *reader) catchUp(c *requested) (v *vector.Vector, err error) {
	if !c.started {
		if err := c.start(&r.stripeSource, r.root.children[c.position]); err != nil {
			return nil, err
		}
		c.started = true
	}
	for c.row < r.to {
		n := min(r.batchRows, r.to-c.row)
		if v, err = c.read(int(n)); err != nil {
			return nil, err
		}
		c.row += n
	}
	return v, nil
}

func (r *reader) closeFile() {
	if r.handle != nil {
		_ = r.handle.Close() // nothing was written
	}
	r.handle, r.in.source = nil, nil
}

func (r *reader) Close() {
	if r.closeFile(); r.in.blocks != nil {
		idleBlocks.Put(r.in.blocks)
	}
	*r = reader{}
}
