package jsontext

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/joinsql/joinsql/function/cast"
	"github.com/joinsql/joinsql/types"
	"github.com/joinsql/joinsql/vector"
)

func TestDeepNestingIsMalformed(t *testing.T) {
	var s Scanner
	s.Reset([]byte(strings.Repeat("[", 1<<20) + strings.Repeat("]", 1<<20)))
	if s.Skip(); !s.Malformed() {
		t.Error("a document nested a million deep was accepted")
	}
}

// FuzzScanner checks that the compact form of a document means what the standard library reads in it.
func FuzzScanner(f *testing.F) {
	for _, text := range []string{`{"a": [1, -2.5e3, "x\u00f6\n\"", null], "b": {"c": true}}`, `[{"a": 1}, {"a": [`, `{'a': 01}`, `"\ud83d`, `-`, `{"a"`} {
		f.Add(text, "$.a[*][*]")
	}
	row := types.Array(types.Struct(types.Field{Name: "a", Type: types.Array(types.Double)}, types.Field{Name: "b", Type: types.Map(types.String, types.String)}))
	decoder, err := NewDecoder(row, Options{Notation: &cast.Notation{Zone: types.UTC}})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text, pathText string) {
		var s Scanner
		if path, ok := ParsePath(pathText); ok {
			s.Reset([]byte(text))
			s.Extract(nil, path)
		}
		out := vector.New(row)
		out.Reset(1)
		decoder.Decode([]byte(text), out, 0)
		out.Value(0)

		var want, got any
		if json.Unmarshal([]byte(text), &want) != nil || strings.Contains(strings.ToLower(text), `\ud`) || len(text) > maxDepth {
			return
		}
		s.Reset([]byte(text))
		compact := s.appendCompact(nil)
		if err := json.Unmarshal(compact, &got); err != nil || s.Malformed() || !reflect.DeepEqual(got, want) {
			t.Errorf("%q became %q", text, compact)
		}
	})
}
