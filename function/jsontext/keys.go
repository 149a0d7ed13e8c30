package jsontext

import (
	"strings"

	"github.com/joinsql/joinsql/types"
)

// MaxKeys is how many names Keys learns, beyond those of its fields.
const MaxKeys = 10_000

// Keys numbers the names of the members of like objects. It expects each
// name to be followed by the one that followed it last, and then needs no lookup.
type Keys struct {
	keys     []key
	ids      map[string]int
	folded   map[string]int // the fields by name in lower case, or nil
	fields   int
	first    int
	expected *int // the successor of the previous key
}

type key struct {
	name, spelled string // the second in quotes and with its colon
	field         int
	next          *int
}

// NewKeys returns keys that are numbered as the fields are. With foldCase, other spellings find the fields too.
func NewKeys(fields []types.Field, foldCase bool) *Keys {
	k := &Keys{ids: map[string]int{}, fields: len(fields)}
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

func (k *Keys) add(name string, field int) int {
	k.ids[name] = len(k.keys)
	k.keys = append(k.keys, key{name, string(AppendQuoted(nil, []byte(name))) + ":", field, new(int)})
	return len(k.keys) - 1
}

// Begin starts on an object.
func (k *Keys) Begin() { k.expected = &k.first }

// read reads the name of a member and returns its number, or -1 if it is malformed or one too many.
func (k *Keys) read(s *Scanner) int {
	s.Peek()
	if id := *k.expected; id < len(k.keys) {
		key := &k.keys[id]
		if end := s.at + len(key.spelled); end <= len(s.text) && string(s.text[s.at:end]) == key.spelled {
			s.at, k.expected = end, key.next
			return id
		}
	}
	name := s.Key()
	if s.malformed {
		return -1
	}
	id, known := k.ids[string(name)]
	if !known {
		field, matches := k.folded[strings.ToLower(string(name))]
		if !matches {
			field = -1
		}
		if len(k.keys) >= k.fields+MaxKeys && !matches {
			return -1
		}
		id = k.add(string(name), field)
	}
	*k.expected = id
	k.expected = k.keys[id].next
	return id
}

// Field reads the name of a member, and returns the position of its field or -1, and whether it has the very name.
func (k *Keys) Field(s *Scanner) (position int, exact bool) {
	id := k.read(s)
	if id < k.fields {
		return id, true
	}
	return k.keys[id].field, false
}
