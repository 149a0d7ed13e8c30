package cast

import (
	"github.com/joinsql/joinsql/types"
	"github.com/joinsql/joinsql/vector"
)

// nested casts an array, map or struct member by member.
func (c *caster) nested() step {
	members := make([]step, len(c.to.Fields))
	for k, f := range c.to.Fields {
		members[k] = c.between(c.from.Fields[k].Type, f.Type).step()
	}
	if c.to.Kind != types.KindStruct {
		return c.list(members)
	}
	return func(in, out *vector.Vector) error {
		for k, field := range out.Children() {
			field.MergeNulls(out)
			field.MergeNulls(in.Children()[k])
			if err := members[k](in.Children()[k], field); err != nil {
				return err
			}
		}
		return nil
	}
}

// list casts the elements of the rows that count, and no others: the children
// of in may also hold those of rows that a filter has dropped.
func (c *caster) list(members []step) step {
	gathered := make([]*vector.Vector, len(members))
	for k, f := range c.from.Fields {
		gathered[k] = vector.New(f.Type)
	}
	var elements []int32
	return func(in, out *vector.Vector) error {
		elements = elements[:0]
		spans := vector.Values[vector.Span](out)
		for i, span := range vector.Values[vector.Span](in) {
			if out.IsNull(i) {
				continue
			}
			spans[i] = vector.Span{Offset: int32(len(elements)), Length: span.Length}
			for e := range span.Length {
				elements = append(elements, span.Offset+e)
			}
		}
		for k, child := range out.Children() {
			gathered[k].Gather(in.Children()[k], elements)
			child.Reset(len(elements))
			child.MergeNulls(gathered[k])
			if err := members[k](gathered[k], child); err != nil {
				return err
			}
		}
		if c.to.Kind == types.KindMap {
			dropMapsWithNullKeys(out)
		}
		return nil
	}
}

// dropMapsWithNullKeys deals with a key such as NaN, which as a decimal is NULL in every mode.
func dropMapsWithNullKeys(maps *vector.Vector) {
	keys := maps.Children()[0]
	if !keys.MayHaveNulls() {
		return
	}
	for i, span := range vector.Values[vector.Span](maps) {
		for e := range span.Length {
			if keys.IsNull(int(span.Offset + e)) {
				maps.SetNull(i)
			}
		}
	}
}
