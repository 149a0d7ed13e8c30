package csv

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/joinsql/joinsql/function/cast"
	"github.com/joinsql/joinsql/storage"
	"github.com/joinsql/joinsql/storage/text"
	"github.com/joinsql/joinsql/types"
	"github.com/joinsql/joinsql/vector"
)

// NewEncoder returns the encoder of CSV. As in Spark, a backslash escapes a quote unless the option escape says otherwise.
func NewEncoder(given storage.Options) (storage.Encoder, error) {
	return newEncoder(given, ",", ".csv")
}

// NewTSVEncoder is NewEncoder for files whose separator is a tab unless it is given.
func NewTSVEncoder(given storage.Options) (storage.Encoder, error) {
	return newEncoder(given, "\t", ".tsv")
}

func newEncoder(given storage.Options, separator, extension string) (storage.Encoder, error) {
	o, err := readOptions(given, separator)
	if err != nil {
		return nil, err
	}
	if !o.Has(escapeKeys...) && o.dialect.Quote != 0 && o.dialect.Quote != '\\' {
		o.dialect.Escape = '\\'
	}
	quoter, quoteAll := text.NewQuoter(o.dialect), o.Flag(false, "quoteAll")
	if o.null != "" && quoter.Needs([]byte(o.null)) {
		o.Reject("free of the separator, the quote and line ends", "nullValue")
	}
	return text.NewEncoder(o.Options, extension, func(schema []types.Field) ([]string, text.Line, error) {
		w := &lineWriter{options: o, quoter: quoter, quoteAll: quoteAll && o.dialect.Quote != 0, schema: schema}
		for _, c := range schema {
			if c.Type.IsNested() || c.Type.Kind == types.KindBinary {
				return nil, nil, text.CannotHold("CSV", c)
			}
			w.formatters = append(w.formatters, o.Notation.Formatter(c.Type))
		}
		header, err := w.headerLines()
		return header, w.appendLine, err
	})
}

type lineWriter struct {
	*options
	quoter     *text.Quoter
	quoteAll   bool
	schema     []types.Field
	formatters []cast.Formatter
	value      []byte
}

// headerLines returns the names, once for each line that a reader will take as other than a row.
func (w *lineWriter) headerLines() ([]string, error) {
	lines := w.skipLines + vector.Count(w.header)
	if lines == 0 {
		return nil, nil
	}
	names := &lineWriter{options: w.options, quoter: w.quoter, quoteAll: w.quoteAll}
	var columns []*vector.Vector
	for _, c := range w.schema {
		names.schema = append(names.schema, types.Field{Name: c.Name, Type: types.String})
		names.formatters = append(names.formatters, w.Notation.Formatter(types.String))
		columns = append(columns, vector.FromValues(types.String, types.StringValue(c.Name)))
	}
	line, err := names.appendLine(nil, columns, 0)
	return slices.Repeat([]string{string(line)}, lines), err
}

func (w *lineWriter) appendLine(dst []byte, columns []*vector.Vector, row int) ([]byte, error) {
	for i, v := range columns {
		if i > 0 {
			dst = append(dst, w.dialect.Separator...)
		}
		if v.IsNull(row) {
			dst = append(dst, w.null...)
			continue
		}
		w.value = w.formatters[i](w.value[:0], v, row)
		t := &w.schema[i].Type
		if point := bytes.IndexByte(w.value, '.'); w.decimalMark == ',' && point >= 0 && t.IsNumeric() {
			w.value[point] = ','
		}
		switch {
		case t.Kind != types.KindString && string(w.value) == w.null:
			return nil, text.Unwritable(w.schema[i].Name, v, row, "it is spelled as the option nullValue is")
		case !w.needsQuotes(w.value):
			dst = append(dst, w.value...)
		case w.dialect.Quote == 0:
			return nil, text.Unwritable(w.schema[i].Name, v, row, "it needs quotes, and the option quote is empty")
		default:
			dst = w.quoter.AppendQuoted(dst, w.value)
		}
	}
	return dst, nil
}

func (w *lineWriter) needsQuotes(value []byte) bool {
	if w.quoteAll || w.quoter.Needs(value) || string(value) == w.null || value[0] == cmp.Or(w.dialect.Comment, '\n') {
		return true
	}
	first, last := value[0], value[len(value)-1]
	if w.dialect.Quote == 0 {
		return w.dialect.SkipSpaces && first == ' ' || w.trimEnd && (last == ' ' || last == '\t')
	}
	return first <= ' ' || last <= ' ' || bytes.HasPrefix(value, []byte("\ufeff")) // other readers trim
}
