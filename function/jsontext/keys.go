package jsontext

import (
	"bytes"
	"encoding/binary"
	"math"
	"strings"

	"github.com/joinsql/joinsql/types"
)

// MaxKeys is how many names Keys learns, beyond those of its fields.
const MaxKeys = 10_000

// Keys reads the names of the members of like objects, and numbers them. It expects each value
// to be followed by the very text that followed it last time, and then needs no lookup.
type Keys struct {
	keys    []*key
	ids     map[string]int
	folded  map[string]int // the fields by name in lower case, or nil
	fields  int
	opening key // stands before the first member
	unknown key // stands for those that there is no room to learn
	current *key
	// For a Locator.
	locating bool
	spans    []Span
}

type key struct {
	name      string
	id, field int
	// lead is the text from the end of this member to the next value, which is that of next, or to the end of the object.
	lead []byte
	next *key
	// The start of lead, and which of its bytes count. The mask is clear for a lead that is unknown.
	words, masks [leadWords]uint64

	// Values that the caller need not see: null if either is set, integers below a types.Magnitude, and strings.
	integersBelow int
	strings       bool
	slot          int // where in spans they are noted
}

// leadWords is how much of a lead is compared without a call.
const leadWords = 3

// Span is where a value lies in a text.
type Span struct{ Start, End uint32 }

// Absent is the span of a member that is missing or null.
var Absent = Span{1, 0}

// NewKeys returns keys that are numbered as the fields are. With foldCase, other spellings find the fields too.
func NewKeys(fields []types.Field, foldCase bool) *Keys { return newKeys(fields, foldCase, false) }

func newKeys(fields []types.Field, foldCase, locating bool) *Keys {
	k := &Keys{locating: locating, ids: map[string]int{}, fields: len(fields), spans: make([]Span, 1), unknown: key{id: -1, field: -1}}
	if foldCase {
		k.folded = map[string]int{}
	}
	for i, f := range fields {
		k.add(f.Name, i)
		if lower := strings.ToLower(f.Name); foldCase {
			if _, twice := k.folded[lower]; twice {
				i = -1 // each has only its own spelling
			}
			k.folded[lower] = i
		}
	}
	return k
}

func (k *Keys) add(name string, field int) *key {
	added := &key{name: name, id: len(k.keys), field: field}
	if k.locating && (field < 0 || field == added.id) {
		added.integersBelow, added.strings = math.MaxInt, true
	}
	k.ids[name], k.keys = added.id, append(k.keys, added)
	return added
}

// Enter steps into the object that Peek showed, and reports whether it has a member. The scanner is then at its value.
func (k *Keys) Enter(s *Scanner) bool {
	if k.current = &k.opening; s.depth < maxDepth && k.follow(s) {
		s.depth++
		return k.passOver(s)
	}
	start := s.at
	return s.Enter() && k.learn(s, start)
}

// More follows a value, and is otherwise like Enter.
func (k *Keys) More(s *Scanner) bool {
	if k.follow(s) {
		return k.passOver(s)
	}
	start := s.at
	if s.More('}') {
		return k.learn(s, start)
	}
	k.remember(s, start, nil)
	return false
}

func (k *Keys) follow(s *Scanner) bool {
	lead := k.current.lead
	end := s.at + len(lead)
	if len(lead) == 0 || end > len(s.text) || string(s.text[s.at:end]) != string(lead) {
		return false
	}
	s.at, k.current = end, k.current.next
	return true
}

// passOver reads on while members come as expected and the caller need not see their values. It reports
// whether the object goes on. Most of a large file is read here, so it makes no calls for the usual member.
func (k *Keys) passOver(s *Scanner) bool {
	text, at, current, spans := s.text, s.at, k.current, k.spans
	for current != nil && at+types.DigitsWindow < len(text) {
		end, span := at, Absent
		if c := text[at]; c-'1' <= 8 {
			n := types.LeadingDigits((*[types.DigitsWindow]byte)(text[at:]))
			if types.Magnitude(n, c) >= current.integersBelow {
				break
			}
			end += n // a fraction would not match the lead
			span = Span{uint32(at), uint32(end)}
		} else if c == '"' && current.strings {
			if end = nextSpecial(text, at+1, '"') + 1; end > len(text) || text[end-1] != '"' {
				break
			}
			span = Span{uint32(at), uint32(end)}
		} else if string(text[at:at+4]) == "null" && (current.strings || current.integersBelow > 0) {
			end += 4
		} else {
			break
		}
		if end+8*leadWords > len(text) || current.masks[0] == 0 {
			break
		}
		after := (*[8 * leadWords]byte)(text[end:])
		differ := (binary.LittleEndian.Uint64(after[:8])^current.words[0])&current.masks[0] |
			(binary.LittleEndian.Uint64(after[8:16])^current.words[1])&current.masks[1] |
			(binary.LittleEndian.Uint64(after[16:])^current.words[2])&current.masks[2]
		if differ != 0 || len(current.lead) > len(after) && !bytes.HasPrefix(text[end:], current.lead) {
			break
		}
		spans[current.slot] = span
		at, current = end+len(current.lead), current.next
	}
	if s.at, k.current = at, current; current == nil {
		s.depth--
	}
	return current != nil
}

// learn reads a name that was not expected.
func (k *Keys) learn(s *Scanner, start int) bool {
	name := s.Key()
	if s.malformed {
		return false
	}
	next := &k.unknown
	if id, known := k.ids[string(name)]; known {
		next = k.keys[id]
	} else if field, matches := k.folded[strings.ToLower(string(name))]; matches {
		next = k.add(string(name), field)
	} else if len(k.keys) < k.fields+MaxKeys {
		next = k.add(string(name), -1)
	}
	s.Peek()
	k.remember(s, start, next)
	return true
}

func (k *Keys) remember(s *Scanner, start int, next *key) {
	const longestLead = 256
	if c := k.current; !s.malformed && s.at-start <= longestLead {
		c.lead, c.next = append(c.lead[:0], s.text[start:s.at]...), next
		var padded [8 * leadWords]byte
		n := copy(padded[:], c.lead)
		for i := range c.words {
			c.words[i], c.masks[i] = binary.LittleEndian.Uint64(padded[8*i:]), 1<<(8*max(n-8*i, 0))-1
		}
	}
	k.current = next
}

// Field returns the position of the member's field or -1, and whether the field has the very name.
func (k *Keys) Field() (position int, exact bool) {
	return k.current.field, k.current.id == k.current.field
}
