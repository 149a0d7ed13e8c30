package jsontext

import "github.com/joinsql/joinsql/types"

// Locator finds where the values of some members lie in like objects.
type Locator struct{ keys *Keys }

// NewLocator returns a locator of the wanted fields, which are given by position.
func NewLocator(fields []types.Field, wanted []int, foldCase bool) Locator {
	k := newKeys(fields, foldCase, true)
	k.spans = make([]Span, 1+len(wanted)) // the first is for all that is not wanted
	for i, field := range wanted {
		k.keys[field].slot = 1 + i
	}
	return Locator{k}
}

// Locate reads the object that Peek showed, and returns a span for each wanted field, until the next call.
func (l Locator) Locate(s *Scanner) []Span {
	k := l.keys
	for i := range k.spans {
		k.spans[i] = Absent
	}
	for more := k.Enter(s); more; more = k.More(s) {
		null, start := s.Peek() == 'n', s.at
		s.Skip()
		field, exact := k.Field()
		if field < 0 {
			continue
		}
		if span := &k.spans[k.keys[field].slot]; null && exact {
			*span = Absent
		} else if !null && (exact || *span == Absent) {
			*span = Span{uint32(start), uint32(s.at)}
		}
	}
	return k.spans[1:]
}
