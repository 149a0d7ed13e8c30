package builtin

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"github.com/joinsql/joinsql/function"
	"github.com/joinsql/joinsql/types"
	"github.com/joinsql/joinsql/vector"
)

// highBits is the top bit of each byte of a word.
const highBits = 0x8080808080808080

func isASCII(s []byte) bool {
	var seen uint64
	if len(s) < 8 {
		for _, c := range s {
			seen |= uint64(c)
		}
		return seen < utf8.RuneSelf
	}
	// Overlapping loads give lengths from 8 to 32 one path, with no loop to mispredict.
	word := func(at int) uint64 { return binary.LittleEndian.Uint64(s[min(at, len(s)-8):]) }
	for at := 0; at < len(s); at += 32 {
		seen |= word(at) | word(at+8) | word(at+16) | word(at+24)
	}
	return seen&highBits == 0
}

// charWidth returns the bytes in the first character of s. As in Spark, the
// first byte alone decides, and one that starts no character counts as one.
func charWidth(s []byte) int {
	switch c := s[0]; {
	case c < 0xc2 || c > 0xf4:
		return 1
	case c < 0xe0:
		return min(2, len(s))
	case c < 0xf0:
		return min(3, len(s))
	}
	return min(4, len(s))
}

func countChars(s []byte) int {
	if isASCII(s) {
		return len(s)
	}
	n := 0
	for ; len(s) > 0; n++ {
		s = s[charWidth(s):]
	}
	return n
}

// charOffset returns the bytes in the first n characters of s, or in all if it has fewer.
func charOffset(s []byte, n int) int {
	if n >= len(s) {
		return len(s)
	}
	if n = max(n, 0); isASCII(s[:n]) {
		return n
	}
	at := 0
	for ; n > 0 && at < len(s); n-- {
		at += charWidth(s[at:])
	}
	return at
}

func isBinary(arg function.Arg) bool { return arg.Type.Kind == types.KindBinary }

// textOrBinary resolves as resolve does, but with BINARY in the place of STRING
// if every argument that would become a STRING is one.
func textOrBinary(resolve function.Resolver) function.Resolver {
	return func(env *function.Env, args []function.Arg) (function.Signature, error) {
		sig, err := resolve(env, args)
		if err != nil || !slices.ContainsFunc(args, isBinary) {
			return sig, err
		}
		binarySig := sig
		binarySig.Args = slices.Clone(sig.Args)
		for i, t := range sig.Args {
			if t.Kind == types.KindString {
				if !isBinary(args[i]) {
					return sig, nil
				}
				binarySig.Args[i] = types.Binary
			}
		}
		if sig.Result.Kind == types.KindString {
			binarySig.Result = types.Binary
		}
		return binarySig, nil
	}
}

// onTextOrBinary picks a kernel by the type of the first argument.
func onTextOrBinary(text, binary function.Maker) function.Maker {
	return func(call *function.Call) (function.Kernel, error) {
		if isBinary(call.Args[0]) {
			return binary(call)
		}
		return text(call)
	}
}

// setSubstrings fills the given rows of out with views of the parts of src that cut picks. Nothing is copied.
func setSubstrings(out, src *vector.Vector, rows []int32, cut func(s []byte, row int32) (from, to int)) {
	views, result, buffers := vector.Values[vector.View](src), vector.Values[vector.View](out), src.Buffers()
	out.SetBuffers(buffers)
	for _, row := range rows {
		from, to := cut(views[row].Bytes(buffers), row)
		result[row] = views[row].Substring(buffers, from, to)
	}
}

// cutting adapts a function that picks a part of its first argument, given two more.
func cutting[A, B function.Value](cut func(s []byte, a A, b B) (from, to int)) function.Maker {
	return func(*function.Call) (function.Kernel, error) {
		var live function.LiveRows
		var a function.Reader[A]
		var b function.Reader[B]
		return func(args []*vector.Vector, out *vector.Vector) error {
			x, y := a.Read(args[1]), b.Read(args[len(args)-1])
			views, result, buffers := vector.Values[vector.View](args[0]), vector.Values[vector.View](out), args[0].Buffers()
			out.SetBuffers(buffers)
			for _, row := range live.Of(out) {
				view := &views[row]
				s := view.Bytes(buffers)
				from, to := cut(s, x[row], y[row])
				result[row] = partOf(view, s, from, to)
			}
			return nil
		}, nil
	}
}

// partOf is View.Substring for a view whose bytes s are at hand.
func partOf(view *vector.View, s []byte, from, to int) vector.View {
	return vector.MakeView(s[from:to], int(uint32(view.Tail)), int(view.Tail>>32)+from)
}

// appending adapts a function that appends the string of one row to the empty buffer dst.
func appending(f func(dst []byte, args []*vector.Vector, row int) ([]byte, error)) function.Maker {
	return func(call *function.Call) (function.Kernel, error) {
		var buffer []byte
		return function.ByRow(func(args []*vector.Vector, out *vector.Vector, row int) error {
			built, err := f(buffer[:0], args, row)
			if err != nil {
				return err
			}
			if err := checkStringRoom(out, len(built)); err != nil {
				return err
			}
			buffer = built
			out.SetBytes(row, built)
			return nil
		})(call)
	}
}

func intAt(v *vector.Vector, row int) int { return int(vector.Values[int32](v)[row]) }
