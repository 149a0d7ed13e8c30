package jsontext

import (
	"cmp"
	"encoding/base64"

	"github.com/joinsql/joinsql/function/cast"
	"github.com/joinsql/joinsql/function/datepattern"
	"github.com/joinsql/joinsql/types"
	"github.com/joinsql/joinsql/vector"
)

// Encoder appends a row of a flat vector as JSON.
type Encoder func(dst []byte, v *vector.Vector, row int) []byte

// NewEncoder returns an encoder for values of type t.
func NewEncoder(t types.Type, options Options) (Encoder, error) {
	encode, err := valueEncoder(t, options)
	return func(dst []byte, v *vector.Vector, row int) []byte {
		if v.IsNull(row) {
			return append(dst, "null"...)
		}
		return encode(dst, v, row)
	}, err
}

func valueEncoder(t types.Type, options Options) (Encoder, error) {
	switch {
	case t.Kind == types.KindStruct:
		return structEncoder(t, options)
	case t.IsNested():
		return listEncoder(t, options)
	case t.IsDatetime():
		return datetimeEncoder(t, options)
	case t.IsFloating():
		return func(dst []byte, v *vector.Vector, row int) []byte {
			return appendFloat(dst, v.Float(row), 8*t.Physical().Width())
		}, nil
	case t.Kind == types.KindString:
		return func(dst []byte, v *vector.Vector, row int) []byte { return appendQuoted(dst, v.Bytes(row)) }, nil
	case t.Kind == types.KindBinary:
		return func(dst []byte, v *vector.Vector, row int) []byte {
			return append(base64.StdEncoding.AppendEncode(append(dst, '"'), v.Bytes(row)), '"')
		}, nil
	case t.IsInterval():
		return quoting(cast.NewFormatter(t, options.Zone)), nil
	}
	return Encoder(cast.NewFormatter(t, options.Zone)), nil
}

func quoting(format cast.Formatter) Encoder {
	var text []byte
	return func(dst []byte, v *vector.Vector, row int) []byte {
		text = format(text[:0], v, row)
		return appendQuoted(dst, text)
	}
}

func datetimeEncoder(t types.Type, options Options) (Encoder, error) {
	pattern, unit := "yyyy-MM-dd'T'HH:mm:ss.SSS", int64(1)
	if t.Kind == types.KindDate {
		pattern, unit = "yyyy-MM-dd", types.MicrosPerDay
	} else if t.Kind == types.KindTimestamp {
		pattern += "XXX"
	}
	formatter, err := datepattern.NewFormatter(cmp.Or(options.Patterns[t.Kind], pattern), options.Zone.For(t))
	return quoting(func(dst []byte, v *vector.Vector, row int) []byte { return formatter.Append(dst, v.Int(row)*unit) }), err
}

func structEncoder(t types.Type, options Options) (_ Encoder, err error) {
	names, encoders := make([][]byte, len(t.Fields)), make([]Encoder, len(t.Fields))
	for i, f := range t.Fields {
		names[i] = append(appendQuoted(nil, []byte(f.Name)), ':')
		if encoders[i], err = NewEncoder(f.Type, options); err != nil {
			return nil, err
		}
	}
	return func(dst []byte, v *vector.Vector, row int) []byte {
		dst = append(dst, '{')
		for i, field := range v.Children() {
			if options.KeepNullFields || !field.IsNull(row) {
				dst = encoders[i](append(separate(dst), names[i]...), field, row)
			}
		}
		return append(dst, '}')
	}, nil
}

func listEncoder(t types.Type, options Options) (Encoder, error) {
	element, err := NewEncoder(t.Element(), options)
	opener, key := byte('['), Encoder(nil)
	if t.Kind == types.KindMap {
		opener, key = '{', quoting(cast.NewFormatter(t.Key(), options.Zone))
	}
	return func(dst []byte, v *vector.Vector, row int) []byte {
		dst = append(dst, opener)
		span, children := vector.Values[vector.Span](v)[row], v.Children()
		for e := int(span.Offset); e < int(span.Offset+span.Length); e++ {
			if dst = separate(dst); key != nil {
				dst = append(key(dst, children[0], e), ':')
			}
			dst = element(dst, children[len(children)-1], e)
		}
		return append(dst, opener+2)
	}, err
}
