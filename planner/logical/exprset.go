package logical

import (
	"hash/maphash"
	"math/bits"

	"github.com/joinsql/joinsql/expr"
	"github.com/joinsql/joinsql/types"
)

// ExprSet is a list of expressions of which no two are expr.Equal. The zero value is empty.
type ExprSet struct {
	List  []expr.Expr
	index map[uint64][]int // positions by hash, once List is too long to search
}

const searchedExprs = 8

// NewExprSet returns the set of the given expressions.
func NewExprSet(list ...expr.Expr) *ExprSet {
	s := &ExprSet{}
	for _, e := range list {
		s.Add(e)
	}
	return s
}

// Has reports whether the set holds e.
func (s *ExprSet) Has(e expr.Expr) bool { return s.find(e) >= 0 }

// Add returns the position of e in List, to which it is appended if it is new.
func (s *ExprSet) Add(e expr.Expr) int {
	if i := s.find(e); i >= 0 {
		return i
	}
	s.List = append(s.List, e)
	if len(s.List) > searchedExprs {
		unindexed := len(s.List) - 1
		if s.index == nil {
			s.index, unindexed = map[uint64][]int{}, 0
		}
		for i := unindexed; i < len(s.List); i++ {
			h := hashExpr(s.List[i])
			s.index[h] = append(s.index[h], i)
		}
	}
	return len(s.List) - 1
}

func (s *ExprSet) find(e expr.Expr) int {
	if s.index == nil {
		for i, held := range s.List {
			if expr.Equal(held, e) {
				return i
			}
		}
		return -1
	}
	for _, i := range s.index[hashExpr(e)] {
		if expr.Equal(s.List[i], e) {
			return i
		}
	}
	return -1
}

var hashSeed = maphash.MakeSeed()

func mix(h, v uint64) uint64 { return (bits.RotateLeft64(h, 23) ^ v) * 0x9e3779b97f4a7c15 }

// hashExpr hashes the leaves of e, which is enough to tell most expressions apart.
func hashExpr(e expr.Expr) uint64 {
	switch e := e.(type) {
	case *expr.Column:
		return uint64(e.ID)
	case *expr.Literal:
		return hashValue(e.Value)
	}
	h := uint64(1)
	for _, operand := range e.Children() {
		h = mix(h, hashExpr(operand))
	}
	return h
}

func hashValue(v types.Value) uint64 {
	h := mix(maphash.String(hashSeed, v.Text()), v.Int128().Lo)
	for _, item := range v.Items() {
		h = mix(h, hashValue(item))
	}
	return h
}
