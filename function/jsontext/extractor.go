package jsontext

import "slices"

// Extractor is Scanner.Extract for one path and many documents. It keeps the skeleton of one: all
// its text but the strings, numbers and booleans that are values. A document with the same skeleton
// is well formed if those are, and the path leads to the same place in it, so it need not be parsed.
type Extractor struct {
	path     Path
	wildcard bool
	scanner  Scanner

	bones  []string // the text before each value, and after the last
	target int      // the bone in or after which the path ends, or -1
	offset int      // from the start of that bone

	rest    int // documents to parse before the skeleton is tried again
	penalty int // the rest after the next mismatch
}

const (
	largestSkeleton = 16 << 10
	longestRest     = 1024
)

// NewExtractor returns an extractor of the path.
func NewExtractor(path Path) *Extractor {
	return &Extractor{path: path, wildcard: slices.ContainsFunc(path, func(step pathStep) bool { return step.kind == everyElement })}
}

// Extract appends what the path leads to in a document to the empty dst, and reports whether there is anything.
func (e *Extractor) Extract(dst, text []byte) ([]byte, bool) {
	s := &e.scanner
	if e.rest > 0 || e.wildcard {
		e.rest = max(e.rest-1, 0)
		s.Reset(text)
		return s.Extract(dst, e.path)
	}
	if at, ok := e.match(text); ok {
		if e.penalty = e.penalty * 3 / 4; at < 0 {
			return dst, false
		}
		s.at = at
		if end := s.plainInteger(); end > 0 {
			return append(dst, text[at:end]...), true
		}
		return s.AppendText(dst), true
	}
	e.rest, e.penalty = e.penalty, min(2*e.penalty+1, longestRest)
	s.Reset(text)
	s.extractedAt = -1
	dst, found := s.Extract(dst, e.path)
	if !s.malformed && s.at <= largestSkeleton {
		e.learn(text[:s.at], s.extractedAt)
	}
	return dst, found
}

// match reports whether a document has the skeleton, and returns where the path ends in it, or -1.
func (e *Extractor) match(text []byte) (target int, ok bool) {
	s, at := &e.scanner, 0
	s.Reset(text)
	target = -1
	for i, bone := range e.bones {
		if len(text)-at < len(bone) || string(text[at:at+len(bone)]) != bone {
			break
		}
		if i == e.target {
			target = at + e.offset
		}
		if i == len(e.bones)-1 {
			return target, true
		}
		if at += len(bone); at == len(text) || !startsScalar(text[at]) {
			break
		}
		s.at = at
		s.Skip() // a fault ends the text
		at = s.at
	}
	return 0, false
}

// startsScalar leaves out null, which a path treats as it does a missing member.
func startsScalar(c byte) bool { return isQuote(c) || c-'0' <= 9 || c == '-' || c == 't' || c == 'f' }

// learn takes the skeleton of a well-formed document, in which the path ends at target.
func (e *Extractor) learn(text []byte, target int) {
	s, whole, start := &e.scanner, string(text), 0
	e.bones, e.target = e.bones[:0], -1
	if s.Reset(text); s.Peek() != '{' && s.Peek() != '[' {
		return
	}
	addBone := func(end int) {
		if start <= target && target <= end {
			e.target, e.offset = len(e.bones), target-start
		}
		e.bones = append(e.bones, whole[start:end])
	}
	for s.at < len(text) {
		at := s.at
		if !startsScalar(text[at]) {
			s.at++
			continue
		}
		s.Skip()
		if end := s.at; s.Peek() != ':' {
			addBone(at)
			start = end
		}
	}
	addBone(len(text))
}
