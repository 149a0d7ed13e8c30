// Package arrowipc reads Arrow IPC files (Feather version 2) and streams.
//
// It finds and checks the messages itself, and has Arrow's library decode them.
package arrowipc

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/joinsql/joinsql/catalog"
	"github.com/joinsql/joinsql/storage"
	"github.com/joinsql/joinsql/types"
	"github.com/joinsql/joinsql/vector"
)

// How a file and a stream start.
const (
	Magic        = "ARROW1"
	Continuation = "\xff\xff\xff\xff"
)

// partSize is about how many bytes of batches make a part.
const partSize = 4 << 20

// Format is the storage.Format of Arrow IPC.
type Format struct{}

// NewReader implements storage.Format.
func (Format) NewReader() storage.Reader { return reader{} }

type contents struct {
	file    *storage.File
	schema  []types.Field
	rows    int64
	prelude []message // the schema, and the dictionaries that every batch may use
	rest    []message
}

// Open implements storage.Format.
func (Format) Open(ctx context.Context, file *storage.File, _ []types.Field) (storage.Contents, error) {
	handle, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer handle.Close()
	c := &contents{file: file}
	if err := c.findMessages(ctx, handle); err != nil {
		return nil, err
	}
	source := &source{file: handle, messages: c.prelude[:1]}
	decoder, err := source.open()
	if err != nil {
		return nil, file.Errorf("its Arrow schema: %w", err)
	}
	if c.schema, err = vector.FieldsFromArrow(decoder.Schema().Fields()); err != nil {
		return nil, file.Errorf("%w", err)
	}
	return c, nil
}

// streamOf returns where the messages lie, and whether they are in the file format.
func streamOf(handle *os.File, size int64) (from, to int64, framed bool, err error) {
	var start [8]byte
	var end [4 + len(Magic)]byte
	if n, _ := handle.ReadAt(start[:], 0); n < len(start) || string(start[:len(Magic)]) != Magic {
		return 0, size, false, nil
	}
	if _, err := handle.ReadAt(end[:], size-int64(len(end))); err != nil || string(end[4:]) != Magic {
		return 0, 0, true, errors.New("its Arrow footer is missing")
	}
	return int64(len(start)), size - int64(len(end)) - int64(binary.LittleEndian.Uint32(end[:])), true, nil
}

func (c *contents) findMessages(ctx context.Context, handle *os.File) error {
	offset, limit, framed, err := streamOf(handle, c.file.Size)
	if err != nil {
		return c.file.Errorf("%w", err)
	}
	for offset < limit && ctx.Err() == nil {
		m, err := readMessage(handle, offset, limit)
		if errors.Is(err, io.EOF) && m.offset == limit {
			break
		}
		if errors.Is(err, io.EOF) {
			return c.file.Errorf("more follows the end of the Arrow stream at byte %d", offset)
		}
		if err != nil || (m.kind == schemaMessage) != (len(c.prelude) == 0) {
			return c.file.Errorf("the Arrow message at byte %d: %w", offset, errMalformed)
		}
		if m.kind == batchMessage {
			c.rest, c.rows = append(c.rest, m), c.rows+m.rows
		} else if framed || len(c.rest) == 0 {
			c.prelude = append(c.prelude, m)
		} else {
			c.rest = append(c.rest, m)
		}
		offset = m.end()
	}
	if len(c.prelude) == 0 && ctx.Err() == nil {
		return c.file.Errorf("it has no Arrow schema")
	}
	return ctx.Err()
}

func (c *contents) Schema() []types.Field { return c.schema }

func (c *contents) Stats() *catalog.Stats { return &catalog.Stats{Rows: c.rows, Bytes: c.file.Size} }

// Parts gives ranges of c.rest. A stream whose dictionaries change is one part.
func (c *contents) Parts(context.Context, map[int]catalog.Domain) (parts []storage.Part, _ error) {
	whole := slices.ContainsFunc(c.rest, func(m message) bool { return m.kind != batchMessage })
	for i, m := range c.rest {
		if i == 0 || !whole && m.offset-c.rest[parts[len(parts)-1].Offset].offset >= partSize {
			parts = append(parts, storage.Part{Offset: int64(i)})
		}
		part := &parts[len(parts)-1]
		if part.Length++; m.kind == batchMessage {
			part.Rows += m.rows
		}
	}
	return parts, nil
}
