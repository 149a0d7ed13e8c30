package builtin

import (
	"bytes"
	"encoding/binary"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/joinsql/joinsql/function"
	"github.com/joinsql/joinsql/types"
	"github.com/joinsql/joinsql/vector"
)

func letterCaseFunctions(r *function.Registry) {
	resolve := function.Fixed(types.String, types.String)
	r.AddScalars(
		strict(info("lower lcase", "lower(str)", "Returns str in lower case.", "lower('GET')", "get"), resolve, letterCaseKernel('A', cases.Lower)),
		strict(info("upper ucase", "upper(str)", "Returns str in upper case.", "upper('straße')", "STRASSE"), resolve, letterCaseKernel('a', cases.Upper)),
		strict(info("initcap", "initcap(str)", "Capitalizes each word that follows a space, and puts the rest in lower case.",
			"initcap('new YORK')", "New York"), resolve, initcapKernel),
	)
}

// lettersFrom marks, with the bit that tells upper from lower case, the bytes
// of an ASCII word that are among the 26 from first on.
func lettersFrom(word uint64, first byte) uint64 {
	const ones = highBits >> 7
	return (word + ones*uint64(0x80-first)) &^ (word + ones*uint64(0x80-first-26)) & highBits >> 2
}

// letterCaseKernel changes the case of the letters from first on. A string that has none is not copied.
func letterCaseKernel(first byte, newCaser func(language.Tag, ...cases.Option) cases.Caser) function.Maker {
	return func(*function.Call) (function.Kernel, error) {
		caser := newCaser(language.Und)
		var buffer []byte
		return func(args []*vector.Vector, out *vector.Vector) error {
			views, result, buffers := vector.Values[vector.View](args[0]), vector.Values[vector.View](out), args[0].Buffers()
			out.SetBuffers(buffers)
			for i, view := range views {
				if head := view.Head >> 32; view.Inline() && (head|view.Tail)&highBits == 0 {
					result[i] = vector.View{Head: view.Head ^ lettersFrom(head, first)<<32, Tail: view.Tail ^ lettersFrom(view.Tail, first)}
					continue
				}
				s := views[i].Bytes(buffers)
				if !isASCII(s) {
					out.SetBytes(i, caser.Bytes(s))
					continue
				}
				if buffer = vector.Sized(buffer, len(s)); flipCase(buffer, s, first) {
					out.SetBytes(i, buffer)
				} else {
					result[i] = view
				}
			}
			return nil
		}, nil
	}
}

// flipCase converts s, of at least 8 ASCII bytes, into dst, and reports whether they differ.
func flipCase(dst, s []byte, first byte) bool {
	var changed uint64
	for i := 0; i < len(s); i += 8 {
		at := min(i, len(s)-8)
		word := binary.LittleEndian.Uint64(s[at:])
		letters := lettersFrom(word, first)
		binary.LittleEndian.PutUint64(dst[at:], word^letters)
		changed |= letters
	}
	return changed != 0
}

func initcapKernel(call *function.Call) (function.Kernel, error) {
	lower, title := cases.Lower(language.Und), cases.Title(language.Und)
	return function.Build1(func(dst, s []byte) ([]byte, error) {
		if !isASCII(s) {
			for word := range bytes.SplitAfterSeq(lower.Bytes(s), []byte(" ")) {
				width := charOffset(word, 1)
				dst = append(append(dst, title.Bytes(word[:width])...), word[width:]...)
			}
			return dst, nil
		}
		for i, c := range s {
			first := byte('A')
			if i == 0 || s[i-1] == ' ' {
				first = 'a'
			}
			dst = append(dst, c^byte(lettersFrom(uint64(c), first)))
		}
		return dst, nil
	})(call)
}
