package render

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"math"
	"unicode/utf8"

	"github.com/joinsql/joinsql/function/cast"
	"github.com/joinsql/joinsql/types"
	"github.com/joinsql/joinsql/vector"
)

// jsonLayout prints each row as an object on a line, in an array or not.
func jsonLayout(columns []types.Field, array bool) *layout {
	l := &layout{before: jsonKeys(columns), after: "}\n", null: "null", value: jsonFormatter}
	if len(columns) == 0 {
		l.after = "{}\n"
	}
	if array {
		l.head, l.between, l.after, l.foot = "[", ",\n ", l.after[:len(l.after)-1], "]\n"
	}
	return l
}

// jsonKeys returns what comes before each value of an object.
func jsonKeys(fields []types.Field) []string {
	keys, mark := make([]string, len(fields)), "{"
	for i, f := range fields {
		keys[i], mark = mark+string(quoteJSON(nil, []byte(f.Name)))+":", ","
	}
	return keys
}

func jsonFormatter(t types.Type, zone *types.Zone) cast.Formatter {
	format := cast.NewFormatter(t, zone)
	quoted := func(dst []byte, v *vector.Vector, i int) []byte { return append(format(append(dst, '"'), v, i), '"') }
	switch {
	case t.Kind == types.KindString:
		return func(dst []byte, v *vector.Vector, i int) []byte { return quoteJSON(dst, v.Bytes(i)) }
	case t.Kind == types.KindBinary:
		return func(dst []byte, v *vector.Vector, i int) []byte {
			return append(base64.StdEncoding.AppendEncode(append(dst, '"'), v.Bytes(i)), '"')
		}
	case t.Kind == types.KindStruct:
		return jsonStruct(t, zone)
	case t.IsNested():
		return jsonList(t, zone)
	case t.IsFloating():
		return func(dst []byte, v *vector.Vector, i int) []byte {
			if f := v.Float(i); math.IsNaN(f) || math.IsInf(f, 0) {
				return quoted(dst, v, i)
			}
			return format(dst, v, i)
		}
	case t.IsDatetime() || t.IsInterval():
		return quoted
	}
	return format
}

// jsonMember is jsonFormatter for values that may be NULL.
func jsonMember(t types.Type, zone *types.Zone) cast.Formatter {
	format := jsonFormatter(t, zone)
	return func(dst []byte, v *vector.Vector, i int) []byte {
		if v.IsNull(i) {
			return append(dst, "null"...)
		}
		return format(dst, v, i)
	}
}

func jsonStruct(t types.Type, zone *types.Zone) cast.Formatter {
	keys := jsonKeys(t.Fields)
	members := make([]cast.Formatter, len(t.Fields))
	for k, f := range t.Fields {
		members[k] = jsonMember(f.Type, zone)
	}
	return func(dst []byte, v *vector.Vector, i int) []byte {
		if len(members) == 0 {
			dst = append(dst, '{')
		}
		for k, member := range members {
			dst = member(append(dst, keys[k]...), v.Children()[k], i)
		}
		return append(dst, '}')
	}
}

// jsonList prints an array, or a map as an object whose keys are cast to strings.
func jsonList(t types.Type, zone *types.Zone) cast.Formatter {
	brackets, element := "[]", jsonMember(t.Element(), zone)
	var (
		key  cast.Formatter
		text []byte
	)
	if t.Kind == types.KindMap {
		brackets, key = "{}", cast.NewFormatter(t.Key(), zone)
	}
	return func(dst []byte, v *vector.Vector, i int) []byte {
		span, children := vector.Values[vector.Span](v)[i], v.Children()
		dst = append(dst, brackets[0])
		for e := range int(span.Length) {
			if e > 0 {
				dst = append(dst, ',')
			}
			if key != nil {
				text = key(text[:0], children[0], int(span.Offset)+e)
				dst = append(quoteJSON(dst, text), ':')
			}
			dst = element(dst, children[len(children)-1], int(span.Offset)+e)
		}
		return append(dst, brackets[1])
	}
}

var jsonMarks = func() (marks byteSet) {
	for c := range byte(' ') {
		marks[c] = true
	}
	marks['"'], marks['\\'] = true, true
	return marks
}()

func quoteJSON(dst, text []byte) []byte {
	if jsonMarks.index(text) == len(text) && utf8.Valid(text) {
		return append(append(append(dst, '"'), text...), '"')
	}
	buffer := bytes.NewBuffer(dst)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(string(text)) // a string into a buffer never fails
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}
