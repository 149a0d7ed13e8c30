package jsontext

import (
	"bytes"
	"encoding/base64"
	"math"

	"github.com/joinsql/joinsql/function/datepattern"
	"github.com/joinsql/joinsql/internal/sqlerr"
	"github.com/joinsql/joinsql/types"
	"github.com/joinsql/joinsql/vector"
)

// Options says how values are written.
type Options struct {
	Zone *types.Zone
	// Patterns holds the patterns that replace the default ones for DATE, TIMESTAMP and TIMESTAMP_NTZ.
	Patterns map[types.Kind]string
	// KeepNullFields makes an Encoder write the fields of structs that are NULL.
	KeepNullFields bool
}

// Decoder reads documents into vectors of one nested type.
type Decoder struct {
	scanner  Scanner
	options  Options
	root     reader
	buffer   []byte
	mismatch bool
}

// reader reads a value that is not null into a row, or skips it and reports false if it is of another type.
type reader func(out *vector.Vector, row int) bool

// NewDecoder returns a decoder for a STRUCT, ARRAY or MAP.
func NewDecoder(t types.Type, options Options) (d *Decoder, err error) {
	d = &Decoder{options: options}
	if d.root, err = d.reader(t); err != nil || t.Kind != types.KindArray || t.Element().Kind != types.KindStruct {
		return d, err
	}
	array := d.root
	element, err := d.reader(t.Element())
	d.root = func(out *vector.Vector, row int) bool {
		if d.scanner.Peek() != '{' {
			return array(out, row)
		}
		return element(out.Children()[0], addElement(out, row))
	}
	return d, err
}

// Decode fills a row that is as Reset left it, and reports whether the whole
// document fitted. A field that does not fit is NULL, and so are all the fields
// if the text is malformed. An empty text is NULL.
func (d *Decoder) Decode(text []byte, out *vector.Vector, row int) bool {
	d.scanner.Reset(text)
	if d.mismatch = false; d.scanner.Peek() == 0 {
		out.SetNull(row)
		return true
	}
	if d.root(out, row) && !d.scanner.malformed {
		return !d.mismatch
	}
	if out.Physical() != types.PhysStruct {
		out.SetNull(row)
		return false
	}
	for _, field := range out.Children() {
		field.SetNull(row)
	}
	return false
}

// read is r for a value that may be null. The row is NULL unless a value fits.
func (d *Decoder) read(r reader, out *vector.Vector, row int) bool {
	if d.scanner.Peek() == 'n' {
		d.scanner.word()
		out.SetNull(row)
	} else if !r(out, row) {
		out.SetNull(row)
		return false
	}
	return true
}

func (d *Decoder) reader(t types.Type) (reader, error) {
	if !t.IsNested() {
		return d.scalarReader(t)
	}
	children := make([]reader, len(t.Fields))
	for i, f := range t.Fields {
		var err error
		if children[i], err = d.reader(f.Type); err != nil {
			return nil, err
		}
	}
	if t.Kind == types.KindStruct {
		return d.structReader(t.Fields, children), nil
	}
	return d.listReader(t.Kind, children[len(children)-1]), nil
}

func (d *Decoder) structReader(fields []types.Field, readers []reader) reader {
	s, seen, positions := &d.scanner, make([]bool, len(fields)), map[string]int{}
	for i, f := range fields {
		positions[f.Name] = i
	}
	return func(out *vector.Vector, row int) bool {
		if s.Peek() != '{' {
			s.Skip()
			return false
		}
		clear(seen)
		for more := s.Enter(); more; more = s.More('}') {
			i, wanted := positions[string(s.Key())]
			if !wanted {
				s.Skip()
				continue
			}
			field := out.Children()[i]
			if field.IsNull(row) {
				field.MutableValidity().Set(row) // the last of two members of one name counts
			}
			seen[i], d.mismatch = true, !d.read(readers[i], field, row) || d.mismatch
		}
		for i, field := range out.Children() {
			if !seen[i] {
				field.SetNull(row)
			}
		}
		return true
	}
}

// addElement lengthens the row of a list that is being read, and returns the position of the new element.
func addElement(list *vector.Vector, row int) int {
	span, at := &vector.Values[vector.Span](list)[row], list.Children()[0].Len()
	for _, child := range list.Children() {
		child.Resize(at + 1)
	}
	span.Length++
	span.Offset = int32(at) + 1 - span.Length
	return at
}

func (d *Decoder) listReader(kind types.Kind, element reader) reader {
	s, opener := &d.scanner, byte('[')
	if kind == types.KindMap {
		opener = '{'
	}
	return func(out *vector.Vector, row int) bool {
		if s.Peek() != opener {
			s.Skip()
			return false
		}
		vector.Values[vector.Span](out)[row] = vector.Span{}
		children, fits := out.Children(), true
		for more := s.Enter(); more; more = s.More(opener + 2) {
			at := addElement(out, row)
			if kind == types.KindMap {
				children[0].SetBytes(at, s.Key())
			}
			fits = d.read(element, children[len(children)-1], at) && fits
		}
		return fits
	}
}

// setter stores the text of a string or number in a row, if it fits.
type setter func(text []byte, out *vector.Vector, row int) bool

func (d *Decoder) scalarReader(t types.Type) (reader, error) {
	s := &d.scanner
	if t.Kind == types.KindString {
		return func(out *vector.Vector, row int) bool {
			d.buffer = s.AppendText(d.buffer[:0])
			out.SetBytes(row, d.buffer)
			return true
		}, nil
	}
	fromString, err := d.stringSetter(t)
	fromNumber := numberSetter(t)
	return func(out *vector.Vector, row int) bool {
		switch c := s.Peek(); {
		case isQuote(c) && fromString != nil:
			return fromString(s.string(), out, row)
		case isNumberStart(c) && fromNumber != nil:
			text, _ := s.number()
			return fromNumber(text, out, row)
		case (c == 't' || c == 'f') && t.Kind == types.KindBoolean:
			vector.Values[bool](out)[row] = string(s.word()) == "true"
			return true
		}
		s.Skip()
		return false
	}, err
}

func integerSetter(parse func(text []byte) (int64, bool)) setter {
	return func(text []byte, out *vector.Vector, row int) bool {
		n, ok := parse(text)
		out.SetInt(row, n)
		return ok && out.Int(row) == n
	}
}

func numberSetter(t types.Type) setter {
	switch {
	case t.IsInteger():
		return integerSetter(types.ParseInt)
	case t.IsFloating():
		return func(text []byte, out *vector.Vector, row int) bool {
			f, ok := types.ParseFloat(text, 8*t.Physical().Width())
			out.SetFloat(row, f)
			return ok
		}
	case t.Kind == types.KindDecimal:
		return func(text []byte, out *vector.Vector, row int) bool {
			n, status := types.ParseDecimal(text, int(t.Precision), int(t.Scale))
			out.SetUnscaled(row, n)
			return status == types.Parsed
		}
	case t.Kind == types.KindTimestamp:
		return integerSetter(func(text []byte) (int64, bool) {
			seconds, ok := types.ParseInt(text)
			micros, fits := types.MulExact(seconds, types.MicrosPerSecond)
			return micros, ok && fits
		})
	}
	return nil
}

func (d *Decoder) stringSetter(t types.Type) (setter, error) {
	number := numberSetter(t)
	switch {
	case t.IsDatetime():
		parse, err := d.datetimeParser(t)
		return integerSetter(parse), err
	case t.IsInterval():
		return integerSetter(func(text []byte) (int64, bool) { return types.ParseInterval(text, t) }), nil
	case t.IsFloating():
		return func(text []byte, out *vector.Vector, row int) bool {
			return !bytes.ContainsAny(text, "0123456789") && number(text, out, row) && (math.IsNaN(out.Float(row)) || math.IsInf(out.Float(row), 0))
		}, nil
	case t.Kind == types.KindDecimal:
		return func(text []byte, out *vector.Vector, row int) bool {
			d.buffer = d.buffer[:0]
			for group := range bytes.SplitSeq(text, []byte(",")) {
				d.buffer = append(d.buffer, group...)
			}
			return number(d.buffer, out, row)
		}, nil
	case t.Kind == types.KindBinary:
		return func(text []byte, out *vector.Vector, row int) bool {
			var err error
			d.buffer, err = base64.StdEncoding.AppendDecode(d.buffer[:0], text)
			out.SetBytes(row, d.buffer)
			return err == nil
		}, nil
	case t.Kind == types.KindNull:
		return nil, sqlerr.Unsupported.New("JSON cannot be read as VOID")
	}
	return nil, nil
}

func (d *Decoder) datetimeParser(t types.Type) (func(text []byte) (int64, bool), error) {
	zone := d.options.Zone.For(t)
	if pattern := d.options.Patterns[t.Kind]; pattern != "" {
		parser, err := datepattern.NewParser(pattern)
		return func(text []byte) (int64, bool) {
			micros, ok := parser.Parse(text, zone)
			if t.Kind == types.KindDate {
				return types.FloorDiv(micros, types.MicrosPerDay), ok
			}
			return micros, ok
		}, err
	}
	return func(text []byte) (int64, bool) {
		switch t.Kind {
		case types.KindDate:
			days, ok := types.ParseDate(text)
			return int64(days), ok
		case types.KindTimestamp:
			return types.ParseTimestamp(text, zone)
		}
		return types.ParseTimestampNTZ(text)
	}, nil
}
