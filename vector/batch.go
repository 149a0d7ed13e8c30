package vector

import "github.com/joinsql/joinsql/types"

// Batch is some rows, column by column. Every row counts: a filter gathers
// the rows that pass, so no kernel has to mind a selection.
type Batch struct {
	Columns []*Vector
	Len     int // a batch may have rows and no columns
}

// NewBatch returns an empty batch of columns of the given types.
func NewBatch(columns []types.Type) *Batch {
	b := &Batch{Columns: make([]*Vector, len(columns))}
	for i, t := range columns {
		b.Columns[i] = New(t)
	}
	return b
}

// Types returns the type of each column.
func (b *Batch) Types() []types.Type {
	columns := make([]types.Type, len(b.Columns))
	for i, v := range b.Columns {
		columns[i] = v.typ
	}
	return columns
}

// Reset is Vector.Reset on each column.
func (b *Batch) Reset(n int) {
	b.Len = n
	for _, v := range b.Columns {
		v.Reset(n)
	}
}

// Gather is Vector.Gather on each column.
func (b *Batch) Gather(src *Batch, rows []int32) {
	b.Len = len(rows)
	for i, v := range b.Columns {
		v.Gather(src.Columns[i], rows)
	}
}

// Slice is Vector.Slice on each column.
func (b *Batch) Slice(src *Batch, offset, n int) {
	b.Len = n
	for i, v := range b.Columns {
		v.Slice(src.Columns[i], offset, n)
	}
}

// Append is Vector.Append on each column.
func (b *Batch) Append(src *Batch, rows []int32) {
	b.Len += len(rows)
	for i, v := range b.Columns {
		v.Append(src.Columns[i], rows)
	}
}

// Clone returns a flat copy of b that refers to nothing of b's.
func (b *Batch) Clone() *Batch {
	clone := NewBatch(b.Types())
	clone.Append(b, AllRows(b.Len))
	return clone
}

// Size returns the bytes of memory that the columns own.
func (b *Batch) Size() int {
	size := 0
	for _, v := range b.Columns {
		size += v.Size()
	}
	return size
}

// Used is the sum of Vector.Used over the columns.
func (b *Batch) Used() int {
	used := 0
	for _, v := range b.Columns {
		used += v.Used()
	}
	return used
}
