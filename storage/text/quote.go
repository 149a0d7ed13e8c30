package text

import "cmp"

// Quoter writes the fields of a dialect that has a Quote.
type Quoter struct {
	dialect Dialect
	marks   [256]bool
}

// NewQuoter returns the Quoter of a dialect.
func NewQuoter(d Dialect) *Quoter {
	q := &Quoter{dialect: d}
	for _, c := range []byte{d.Separator[0], cmp.Or(d.Quote, '\n'), '\n', '\r'} {
		q.marks[c] = true
	}
	return q
}

// Needs reports whether a value needs quotes. The empty string does, since an empty field is NULL.
func (q *Quoter) Needs(value []byte) bool {
	for _, c := range value {
		if q.marks[c] {
			return true
		}
	}
	return len(value) == 0
}

// Append appends a value, in quotes if it needs them.
func (q *Quoter) Append(dst, value []byte) []byte {
	if q.Needs(value) {
		return q.AppendQuoted(dst, value)
	}
	return append(dst, value...)
}

// AppendQuoted appends a value in quotes.
func (q *Quoter) AppendQuoted(dst, value []byte) []byte {
	quote := q.dialect.Quote
	escape := cmp.Or(q.dialect.Escape, quote)
	dst = append(dst, quote)
	for _, c := range value {
		if c == quote || c == escape {
			dst = append(dst, escape)
		}
		dst = append(dst, c)
	}
	return append(dst, quote)
}
