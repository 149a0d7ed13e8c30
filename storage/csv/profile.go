package csv

import (
	"bytes"

	"github.com/joinsql/joinsql/storage/text"
	"github.com/joinsql/joinsql/types"
)

// profile is what the values of a column have in common.
type profile struct {
	possible spelling // those in which every value can be read; with none, the column is of strings
	values   int64    // that are not NULL, up to the one that left none possible
	odd      *oddity  // that one

	integers, withPoint, withComma types.Numerals // plain integers, and the others in each spelling

	hasPoint, hasComma bool // in a number
	hasClock           bool
	orderMatters       bool // a date is another day if its month comes first
}

// oddity is the value that makes a column one of strings.
type oddity struct {
	input  *text.Input
	offset int64
	value  string // for a message
	code   bool   // it is a number but for its leading zeros
}

func (o *options) newProfiles(n int) []profile {
	possible := boolean | calendar | numbers
	if how := o.declaredSpelling(); how != 0 {
		possible = boolean | calendar | how
	}
	if o.Notation.Pattern(types.KindDate) != nil {
		possible |= datePattern
	}
	if o.Notation.Pattern(types.KindTimestamp) != nil {
		possible |= timePattern
	}
	profiles := make([]profile, n)
	for i := range profiles {
		profiles[i].possible = possible
	}
	return profiles
}

// typed reports whether the column has values, and all of some type other than STRING.
func (p *profile) typed() bool { return p.values > 0 && p.possible != 0 }

// merge takes in the values that follow p's.
func (p *profile) merge(q *profile) {
	if p.possible == 0 {
		return
	}
	p.possible, p.values, p.odd = p.possible&q.possible, p.values+q.values, q.odd
	p.integers.Merge(q.integers)
	p.withPoint.Merge(q.withPoint)
	p.withComma.Merge(q.withComma)
	p.hasPoint, p.hasComma = p.hasPoint || q.hasPoint, p.hasComma || q.hasComma
	p.hasClock, p.orderMatters = p.hasClock || q.hasClock, p.orderMatters || q.orderMatters
}

// examiner adds the values of a file to profiles.
type examiner struct {
	*file
	scratch, buffer []byte
}

func (e *examiner) addColumn(p *profile, b text.Block, rows [][]text.Cell, field int) {
	plain := e.plain() && len(e.specialFloat) == 0
	for _, row := range rows {
		if p.possible == 0 {
			return
		}
		if field >= len(row) {
			continue
		}
		s := row[field].In(b.Data)
		if len(s) == 0 || plain && p.possible&^numbers == 0 && p.addInteger(s) {
			continue
		}
		if s = e.typedValue(e.value(s, &e.scratch)); s != nil && !e.add(p, s) {
			p.odd = &oddity{e.input, b.Offset + int64(row[field].Start), text.Excerpt(s), isCode(s)}
		}
	}
}

// addInteger takes in s, which is not empty, if it is an integer in its shortest form.
func (p *profile) addInteger(s []byte) bool {
	digits := s
	if s[0] == '-' && len(s) > 1 {
		digits = s[1:]
	}
	if types.CountDigits(digits) != len(digits) || digits[0] == '0' && len(digits) > 1 {
		return false
	}
	p.integers.AddInteger(digits, len(digits) < len(s))
	p.values++
	return true
}

// add takes in a value that is not empty, and reports whether any spelling is still possible.
func (e *examiner) add(p *profile, s []byte) bool {
	var fits spelling
	if p.possible&numbers != 0 {
		fits |= e.addNumber(p, s)
	}
	if p.possible&calendar != 0 {
		fits |= e.addTime(p, s)
	}
	if p.possible&boolean != 0 && (bytes.EqualFold(s, []byte("true")) || bytes.EqualFold(s, []byte("false"))) {
		fits |= boolean
	}
	if p.possible&datePattern != 0 && e.fitsPattern(types.KindDate, s) {
		fits |= datePattern
	}
	if p.possible&timePattern != 0 && e.fitsPattern(types.KindTimestamp, s) {
		fits |= timePattern
	}
	if p.possible &= fits; p.possible != 0 {
		p.values++
	}
	return p.possible != 0
}

func (e *examiner) fitsPattern(kind types.Kind, s []byte) bool {
	_, ok := e.Notation.Pattern(kind).Parse(s, e.Notation.Zone)
	return ok
}

func (e *examiner) addNumber(p *profile, s []byte) (fits spelling) {
	if isCode(s) {
		return 0
	}
	if p.possible&pointNumber != 0 && (p.withPoint.Add(s) || e.addRewritten(&p.withPoint, s, pointNumber)) {
		fits |= pointNumber
	}
	if p.possible&commaNumber != 0 && e.addRewritten(&p.withComma, s, commaNumber) {
		fits |= commaNumber
	}
	p.hasPoint = p.hasPoint || bytes.IndexByte(s, '.') >= 0
	p.hasComma = p.hasComma || fits == numbers && bytes.IndexByte(s, ',') >= 0
	return fits
}

func (e *examiner) addRewritten(numerals *types.Numerals, s []byte, how spelling) (ok bool) {
	e.buffer, ok = rewriteNumber(e.buffer[:0], s, how)
	return ok && numerals.Add(e.buffer)
}

func (e *examiner) addTime(p *profile, s []byte) (fits spelling) {
	if isISO(s) {
		if _, ok := p.addISO(s); ok {
			return calendar
		}
	}
	var times [2]int64
	for i, how := range [...]spelling{dayFirst, monthFirst} {
		var ok bool
		if e.buffer, ok = rewriteTime(e.buffer[:0], s, how); ok {
			if times[i], ok = p.addISO(e.buffer); ok {
				fits |= how
			}
		}
	}
	p.orderMatters = p.orderMatters || times[0] != times[1]
	return fits
}

func (p *profile) addISO(s []byte) (local int64, ok bool) {
	p.hasClock = p.hasClock || len(s) > dateLength
	return types.ParseTimestampNTZ(s)
}
