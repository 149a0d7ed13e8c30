package regex

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// A simple pattern repeats nothing but single characters, as most patterns for
// log fields do. It is matched directly on the bytes, without allocating. The
// work on one text is rationed, and an engine takes over when it runs out, so
// the worst case is the engine's.

// step is one part of a simple pattern. A nil step ends it.
type step struct {
	op      op
	next    *step
	other   *step // tryBoth
	literal []byte
	run     *run
	slot    int    // markPlace
	anchor  anchor // checkAnchor
}

type op uint8

const (
	takeLiteral op = iota
	takeRun
	markPlace
	checkAnchor
	tryBoth
)

// run is a repetition of one class.
type run struct {
	chars    class
	members  [256]bool // the bytes that are members wherever they stand
	min, max int
	greed    greed
}

func newRun(chars class, least, most int, g greed) *run {
	r := &run{chars: chars, min: least, max: most, greed: g}
	for c := range utf8.RuneSelf {
		r.members[c] = chars.has(rune(c))
	}
	return r
}

// take returns the end of the at most n members that start at a place, and their number.
func (r *run) take(text []byte, at, n int) (end, count int) {
	for {
		start, limit := at, min(len(text), at+n-count)
		for at < limit && r.members[text[at]] {
			at++
		}
		if count += at - start; at == limit || text[at] < utf8.RuneSelf {
			return at, count
		}
		c, width := utf8.DecodeRune(text[at:])
		if !r.chars.has(c) {
			return at, count
		}
		at, count = at+width, count+1
	}
}

// maxSteps bounds the depth of the matcher's recursion.
const maxSteps = 1000

type simpleMatcher struct {
	first  *step
	steps  int       // how many there are
	starts [256]bool // the bytes at which a match can start
	text   []byte
	bounds []int
	ration int
}

// newSimpleMatcher returns nil for a pattern that is not simple.
func newSimpleMatcher(root *node, bounds []int) *simpleMatcher {
	m := &simpleMatcher{bounds: bounds}
	if root.holds(func(n *node) bool { m.steps++; return !isSimple(n) }) || m.steps > maxSteps {
		return nil
	}
	m.first = link(root, nil)
	m.addStarts(m.first, map[*step]bool{})
	return m
}

func isSimple(n *node) bool {
	switch n.kind {
	case repeat:
		return n.parts[0].kind == oneOf || n.min == 0 && n.max == 1 && n.greed != possessive
	case assertion:
		return n.anchor != otherAnchor
	}
	return n.kind != special && n.kind != backReference
}

// literal returns the one character that n matches, if there is only one.
func (n *node) literal() ([]byte, bool) {
	if n.kind != oneOf || len(n.chars) != 1 {
		return nil, false
	}
	r := n.chars[0]
	return utf8.AppendRune(nil, r.lo), r.lo == r.hi && r.lo != utf8.RuneError && utf8.ValidRune(r.lo)
}

// link returns the steps that match n and go on to next.
func link(n *node, next *step) *step {
	switch n.kind {
	case oneOf:
		text, ok := n.literal()
		if !ok {
			return &step{op: takeRun, run: newRun(n.chars, 1, 1, possessive), next: next}
		}
		if next != nil && next.op == takeLiteral {
			text, next = append(text, next.literal...), next.next
		}
		return &step{op: takeLiteral, literal: text, next: next}
	case sequence:
		for i := range n.parts {
			next = link(n.parts[len(n.parts)-1-i], next)
		}
		return next
	case alternation:
		first := link(n.parts[len(n.parts)-1], next)
		for i := len(n.parts) - 2; i >= 0; i-- {
			first = &step{op: tryBoth, next: link(n.parts[i], next), other: first}
		}
		return first
	case capture:
		return &step{op: markPlace, slot: 2 * n.number, next: link(n.parts[0], &step{op: markPlace, slot: 2*n.number + 1, next: next})}
	case assertion:
		return &step{op: checkAnchor, anchor: n.anchor, next: next}
	}
	switch body := n.parts[0]; {
	case body.kind == oneOf:
		return &step{op: takeRun, run: newRun(body.chars, n.min, n.max, n.greed), next: next}
	case n.greed == lazy:
		return &step{op: tryBoth, next: next, other: link(body, next)}
	default:
		return &step{op: tryBoth, next: link(body, next), other: next}
	}
}

func (m *simpleMatcher) addStarts(s *step, seen map[*step]bool) {
	for ; s != nil; s = s.next {
		if seen[s] {
			return
		}
		switch seen[s] = true; s.op {
		case takeLiteral:
			m.starts[s.literal[0]] = true
			return
		case takeRun:
			wide := len(s.run.chars) > 0 && s.run.chars[len(s.run.chars)-1].hi >= utf8.RuneSelf
			for c := range m.starts {
				m.starts[c] = m.starts[c] || s.run.members[c] || wide && c >= utf8.RuneSelf
			}
			if s.run.min > 0 {
				return
			}
		case tryBoth:
			m.addStarts(s.other, seen)
		}
	}
	for c := range m.starts {
		m.starts[c] = true
	}
}

func (m *simpleMatcher) load(text []byte) { m.text, m.ration = text, (len(text)+16)*(m.steps+16) }

// find looks for the first match from a place on. The answer counts only if some ration is left.
func (m *simpleMatcher) find(at int) bool {
	for i := 2; i < len(m.bounds); i++ {
		m.bounds[i] = -1
	}
	lead, text := m.first, m.text
	for lead != nil && lead.op == markPlace {
		lead = lead.next
	}
	for m.ration >= 0 {
		if lead != nil && lead.op == takeLiteral {
			skipped := bytes.Index(text[at:], lead.literal)
			if skipped < 0 {
				return false
			}
			at += skipped
		}
		for at < len(text) && !m.starts[text[at]] {
			at++
		}
		if m.bounds[0] = at; m.match(m.first, at) {
			return true
		}
		if lead != nil && lead.op == takeRun && lead.run.max == unbounded {
			at, _ = lead.run.take(text, at, unbounded) // a later start within the run would try the same ends
		}
		if at == len(text) || lead != nil && lead.op == checkAnchor && lead.anchor == textStart {
			return false
		}
		at += runeWidth(text[at:])
	}
	return false
}

func runeWidth(s []byte) int {
	_, width := utf8.DecodeRune(s)
	return max(width, 1)
}

func (m *simpleMatcher) match(s *step, at int) bool {
	for text := m.text; s != nil; s = s.next {
		if m.ration--; m.ration < 0 {
			return false
		}
		switch s.op {
		case takeLiteral:
			if at == len(text) || text[at] != s.literal[0] || len(s.literal) > 1 && !bytes.HasPrefix(text[at:], s.literal) {
				return false
			}
			at += len(s.literal)
		case checkAnchor:
			if !isAt(s.anchor, text, at) {
				return false
			}
		case markPlace:
			old := m.bounds[s.slot]
			if m.bounds[s.slot] = at; m.match(s.next, at) {
				return true
			}
			m.bounds[s.slot] = old
			return false
		case tryBoth:
			return m.match(s.next, at) || m.match(s.other, at)
		case takeRun:
			return m.matchRun(s, at)
		}
	}
	m.bounds[1] = at
	return true
}

func (m *simpleMatcher) matchRun(s *step, at int) bool {
	r, most := s.run, s.run.max
	if r.greed == lazy {
		most = r.min
	}
	end, count := r.take(m.text, at, most)
	if m.ration -= count; count < r.min {
		return false
	}
	for !m.match(s.next, end) {
		switch {
		case m.ration < 0:
			return false
		case r.greed == greedy && count > r.min:
			_, width := utf8.DecodeLastRune(m.text[at:end])
			end, count = end-width, count-1
		case r.greed == lazy && count < r.max:
			further, taken := r.take(m.text, end, 1)
			if taken == 0 {
				return false
			}
			end, count = further, count+1
		default:
			return false
		}
	}
	return true
}

func isAt(a anchor, text []byte, at int) bool {
	switch a {
	case textStart:
		return at == 0
	case textEnd:
		return at == len(text)
	case lastLineEnd:
		return at == len(text) || at+utf8.UTFMax > len(text) && at == lastLineLength(text)
	}
	before, _ := utf8.DecodeLastRune(text[:at])
	after, _ := utf8.DecodeRune(text[at:])
	return (isWordRune(before) != isWordRune(after)) == (a == wordBoundary)
}

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// lastLineLength returns the length of a text without the line terminator that it may end in.
func lastLineLength(text []byte) int {
	switch r, width := utf8.DecodeLastRune(text); {
	case r == '\n' && bytes.HasSuffix(text, []byte("\r\n")):
		return len(text) - 2
	case r == '\n' || r == '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029':
		return len(text) - width
	}
	return len(text)
}
