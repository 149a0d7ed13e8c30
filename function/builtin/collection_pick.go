package builtin

import (
	"errors"
	"iter"
	"math/bits"
	"slices"

	"github.com/joinsql/joinsql/function"
	"github.com/joinsql/joinsql/types"
	"github.com/joinsql/joinsql/vector"
)

// Most collection functions only choose elements. They note the positions for a
// whole batch, as picks, and then move the values a column at a time.

func spanAt(list *vector.Vector, row int) vector.Span { return vector.Values[vector.Span](list)[row] }

// elementsOf returns the elements of an ARRAY or the keys of a MAP.
func elementsOf(list *vector.Vector) *vector.Vector { return list.Children()[0] }

func spanRows(span vector.Span) iter.Seq[int] {
	return func(yield func(int) bool) {
		for e := int(span.Offset); e < int(span.Offset+span.Length) && yield(e); e++ {
		}
	}
}

// picks is a list of rows, each from one of several source vectors or NULL.
type picks struct {
	rows    []int32
	sources []int32 // noSource for a NULL
	// Scratch space of fill.
	taken, targets [][]int32
	gathered       map[*vector.Vector]*vector.Vector
}

const noSource = -1

func (p *picks) reset() { p.truncate(0) }

func (p *picks) truncate(n int) { p.rows, p.sources = p.rows[:n], p.sources[:n] }

func (p *picks) add(source, row int) {
	p.rows, p.sources = append(p.rows, int32(row)), append(p.sources, int32(source))
}

func (p *picks) addNull() { p.add(noSource, 0) }

// addSpan returns the rows that it added, for the caller to reorder.
func (p *picks) addSpan(source int, span vector.Span) []int32 {
	for e := range span.Length {
		p.add(source, int(span.Offset+e))
	}
	return p.rows[len(p.rows)-int(span.Length):]
}

// fill makes out the picked rows. If there is only one source, out refers to it.
func (p *picks) fill(out *vector.Vector, sources ...*vector.Vector) {
	if len(sources) == 1 && sources[0].Len() > 0 {
		out.Gather(sources[0], p.rows)
	} else {
		p.copyFrom(out, sources)
	}
	for i, source := range p.sources {
		if source == noSource {
			out.SetNull(i)
		}
	}
}

func (p *picks) copyFrom(out *vector.Vector, sources []*vector.Vector) {
	for len(p.taken) < len(sources) {
		p.taken, p.targets = append(p.taken, nil), append(p.targets, nil)
	}
	for i, source := range p.sources {
		if source != noSource {
			p.taken[source], p.targets[source] = append(p.taken[source], p.rows[i]), append(p.targets[source], int32(i))
		}
	}
	if p.gathered == nil {
		p.gathered = map[*vector.Vector]*vector.Vector{}
	}
	if p.gathered[out] == nil {
		p.gathered[out] = vector.New(out.Type())
	}
	gathered := p.gathered[out]
	out.Reset(len(p.rows))
	for i, source := range sources {
		if len(p.taken[i]) > 0 {
			gathered.Gather(source, p.taken[i])
			out.Scatter(gathered, p.targets[i])
			p.taken[i], p.targets[i] = p.taken[i][:0], p.targets[i][:0]
		}
	}
}

// lists calls pick for each row of out that is not NULL, and sets its span to what pick adds.
func (p *picks) lists(out *vector.Vector, pick func(row int) error) error {
	p.reset()
	spans := vector.Values[vector.Span](out)
	for row := range spans {
		if out.IsNull(row) {
			continue
		}
		start := len(p.rows)
		if err := pick(row); errors.Is(err, function.ErrNull) {
			p.truncate(start)
			out.SetNull(row)
		} else if err != nil {
			return err
		} else if err := checkArrayRoom(start, len(p.rows)-start); err != nil {
			return err
		}
		spans[row] = vector.Span{Offset: int32(start), Length: int32(len(p.rows) - start)}
	}
	return nil
}

// picker adds the picks of one row. A source is the position of an argument.
type picker func(p *picks, args []*vector.Vector, row int) error

// picking adapts a function that makes an ARRAY or MAP. It picks from the
// elements of the arguments that have the result's type, and from the others themselves.
func picking(pick picker) function.Maker {
	return func(call *function.Call) (function.Kernel, error) {
		var p picks
		isList := make([]bool, len(call.Args))
		for i, arg := range call.Args {
			isList[i] = arg.Type.Unbounded().Equal(call.Result.Unbounded())
		}
		var sources []*vector.Vector
		return func(args []*vector.Vector, out *vector.Vector) error {
			if err := p.lists(out, func(row int) error { return pick(&p, args, row) }); err != nil {
				return err
			}
			used := 0
			for _, source := range p.sources {
				used = max(used, int(source)+1)
			}
			for c, child := range out.Children() {
				sources = append(sources[:0], args[:used]...)
				for i := range sources {
					if isList[i] {
						sources[i] = args[i].Children()[c]
					}
				}
				p.fill(child, sources...)
			}
			return nil
		}, nil
	}
}

func pickAllElements(p *picks, args []*vector.Vector, row int) error {
	for i, arg := range args {
		p.addSpan(i, spanAt(arg, row))
	}
	return nil
}

// pickingOne adapts a function that returns the position of an element of an
// ARRAY, or of a value of a MAP, or -1 for NULL. That is the first argument.
func pickingOne(find func(args []*vector.Vector, row int) (int, error)) function.Maker {
	return func(*function.Call) (function.Kernel, error) {
		var p picks
		return func(args []*vector.Vector, out *vector.Vector) error {
			p.reset()
			for row := range out.Len() {
				if out.IsNull(row) {
					p.addNull()
				} else if e, err := find(args, row); err != nil {
					return err
				} else if e < 0 {
					p.addNull()
				} else {
					p.add(0, e)
				}
			}
			children := args[0].Children()
			p.fill(out, children[len(children)-1])
			return nil
		}, nil
	}
}

// shareSpans gives out the spans of list, over the given children.
func shareSpans(out, list *vector.Vector, children ...*vector.Vector) {
	copy(vector.Values[vector.Span](out), vector.Values[vector.Span](list))
	out.SetChildren(children...)
}

// findElement returns the position of the first element in the span that equals a value that is not NULL, or -1.
func findElement(elements *vector.Vector, span vector.Span, values *vector.Vector, row int) int {
	if elements.Physical() == types.PhysBytes {
		views, wanted := vector.Values[vector.View](elements), vector.Values[vector.View](values)[row]
		for e := range spanRows(span) {
			if views[e].Head == wanted.Head && !elements.IsNull(e) && (wanted.Inline() && views[e] == wanted || elements.Text(e) == values.Text(row)) {
				return e
			}
		}
		return -1
	}
	for e := range spanRows(span) {
		if vector.Compare(elements, e, values, row) == 0 {
			return e
		}
	}
	return -1
}

// elementSet finds equal elements of one vector, a list at a time. NULL equals NULL.
type elementSet struct {
	elements *vector.Vector
	hashes   []uint64
	slots    []int32 // positions plus one
}

// over starts a batch. It takes time in proportion to all the elements.
func (s *elementSet) over(elements *vector.Vector) {
	s.elements, s.hashes = elements, vector.Sized(s.hashes, elements.Len())
	vector.Hash(s.hashes, elements)
}

// clear empties the set, and makes room for n elements.
func (s *elementSet) clear(n int32) {
	s.slots = vector.Sized(s.slots, 2<<bits.Len32(uint32(n)))
	clear(s.slots)
}

// slot returns the slot of the element that equals element e, or the empty one where it belongs.
func (s *elementSet) slot(e int) *int32 {
	for i := s.hashes[e]; ; i++ {
		slot := &s.slots[i&uint64(len(s.slots)-1)]
		if at := int(*slot) - 1; at < 0 || s.hashes[at] == s.hashes[e] && vector.Compare(s.elements, at, s.elements, e) == 0 {
			return slot
		}
	}
}

// add returns the position of the first element that was added and equals element e, which may be e.
func (s *elementSet) add(e int) int {
	slot := s.slot(e)
	if *slot == 0 {
		*slot = int32(e + 1)
	}
	return int(*slot) - 1
}

// allAs returns the signature that casts each of n arguments to one type.
func allAs(result, arg types.Type, n int) function.Signature {
	return function.Signature{Args: slices.Repeat([]types.Type{arg}, n), Result: result}
}

// asGiven returns the signature that casts no argument.
func asGiven(result types.Type, args []function.Arg) function.Signature {
	return function.Signature{Args: function.TypesOf(args), Result: result}
}

// arrayArgument returns the type of argument i, which must be an ARRAY or NULL.
func arrayArgument(args []function.Arg, i int) (types.Type, error) {
	switch t := args[i].Type; t.Kind {
	case types.KindArray:
		return t, nil
	case types.KindNull:
		return types.Array(t), nil
	}
	return types.Null, function.WrongType(args, i, "ARRAY")
}

// mapArgument is arrayArgument for a MAP.
func mapArgument(args []function.Arg, i int) (types.Type, error) {
	switch t := args[i].Type; t.Kind {
	case types.KindMap:
		return t, nil
	case types.KindNull:
		return types.Map(t, t), nil
	}
	return types.Null, function.WrongType(args, i, "MAP")
}

// listResolver types a call whose first argument is an ARRAY or MAP of type t.
type listResolver func(env *function.Env, args []function.Arg, t types.Type) (function.Signature, error)

func onList(argument func([]function.Arg, int) (types.Type, error), least, most int, resolve listResolver) function.Resolver {
	return func(env *function.Env, args []function.Arg) (function.Signature, error) {
		if err := function.CheckCount(args, least, most); err != nil {
			return function.Signature{}, err
		}
		t, err := argument(args, 0)
		if err != nil {
			return function.Signature{}, err
		}
		return resolve(env, args, t)
	}
}

// onArray resolves a function of an ARRAY and then the given parameters.
func onArray(result func(array types.Type) types.Type, params ...types.Type) function.Resolver {
	return onList(arrayArgument, len(params)+1, len(params)+1, withParams(result, params))
}

// onMap resolves a function of one MAP.
func onMap(result func(m types.Type) types.Type) function.Resolver {
	return onList(mapArgument, 1, 1, withParams(result, nil))
}

func withParams(result func(types.Type) types.Type, params []types.Type) listResolver {
	return func(env *function.Env, args []function.Arg, t types.Type) (function.Signature, error) {
		args = slices.Clone(args)
		args[0].Type = t
		return function.Match(env, args, result(t), append([]types.Type{t}, params...)...)
	}
}

func sameType(t types.Type) types.Type { return t }
