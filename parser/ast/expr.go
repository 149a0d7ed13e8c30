package ast

import "github.com/joinsql/joinsql/types"

// Expr is a scalar expression. Besides the types in this file, *Name is one.
type Expr interface {
	placed
	expr()
}

// Literal is a number, string, binary string, boolean, interval or NULL,
// typed as Spark types it. A minus sign before a number is part of it.
type Literal struct {
	At
	Value types.Value
}

// TypedLiteral is DATE 'text' or TIMESTAMP[_LTZ|_NTZ] 'text'. The text is
// not yet checked, since its meaning depends on the session's zone.
type TypedLiteral struct {
	At
	Type types.Type
	Text string
}

// Param is :Name, or ? when Name is empty. Index counts the ?s of a statement from 0.
type Param struct {
	At
	Name  string
	Index int
}

// Star is [Qualifier.]* [EXCEPT (names)], in a select list or among arguments.
type Star struct {
	At
	Qualifier []string
	Except    []*Name
}

// Alias names an item of a select list, a Row, a call such as struct(a AS x)
// or a PIVOT. The columns of a generator take several names: AS (k, v).
type Alias struct {
	At
	Expr  Expr
	Names []Ident
}

// UnaryOp is a prefix operator, spelled as SQL spells it.
type UnaryOp string

// The prefix operators.
const (
	Not    UnaryOp = "NOT"
	Negate UnaryOp = "-"
	Plus   UnaryOp = "+"
	BitNot UnaryOp = "~"
)

// Unary is Op Expr.
type Unary struct {
	At
	Op   UnaryOp
	Expr Expr
}

// BinaryOp is an infix operator in its usual spelling.
type BinaryOp string

// The infix operators. IS [NOT] DISTINCT FROM is read as [NOT] NullSafeEq.
const (
	Add                BinaryOp = "+"
	Subtract           BinaryOp = "-"
	Multiply           BinaryOp = "*"
	Divide             BinaryOp = "/"
	Remainder          BinaryOp = "%"
	IntDivide          BinaryOp = "div"
	Concat             BinaryOp = "||"
	BitAnd             BinaryOp = "&"
	BitOr              BinaryOp = "|"
	BitXor             BinaryOp = "^"
	ShiftLeft          BinaryOp = "<<"
	ShiftRight         BinaryOp = ">>"
	ShiftRightUnsigned BinaryOp = ">>>"
	Eq                 BinaryOp = "="
	NotEq              BinaryOp = "!="
	NullSafeEq         BinaryOp = "<=>"
	Less               BinaryOp = "<"
	LessEq             BinaryOp = "<="
	Greater            BinaryOp = ">"
	GreaterEq          BinaryOp = ">="
)

// Binary is Left Op Right.
type Binary struct {
	At
	Op          BinaryOp
	Left, Right Expr
}

// And is a chain of two or more terms.
type And struct {
	At
	Terms []Expr
}

// Or is a chain of two or more terms.
type Or struct {
	At
	Terms []Expr
}

// Between is Expr [NOT] BETWEEN Low AND High.
type Between struct {
	At
	Not             bool
	Expr, Low, High Expr
}

// InList is Expr [NOT] IN (List).
type InList struct {
	At
	Not  bool
	Expr Expr
	List []Expr
}

// InQuery is Expr [NOT] IN (Query). Expr is a *Row to compare several columns.
type InQuery struct {
	At
	Not   bool
	Expr  Expr
	Query *Query
}

// LikeOp is a pattern-matching operator.
type LikeOp string

// The pattern-matching operators. REGEXP is read as RLIKE.
const (
	OpLike  LikeOp = "LIKE"
	OpILike LikeOp = "ILIKE"
	OpRLike LikeOp = "RLIKE"
)

// Like is Expr [NOT] Op Pattern [ESCAPE 'c'].
type Like struct {
	At
	Not           bool
	Op            LikeOp
	Expr, Pattern Expr
	Escape        string // one character, or empty if none was given
}

// LikeList is Expr [NOT] Op ANY|ALL (Patterns). NOT applies to each pattern.
type LikeList struct {
	At
	Not, All bool
	Op       LikeOp
	Expr     Expr
	Patterns []Expr
}

// IsTest is what IS asks about.
type IsTest string

// The tests. IS UNKNOWN is IS NULL for a boolean.
const (
	IsNull    IsTest = "NULL"
	IsTrue    IsTest = "TRUE"
	IsFalse   IsTest = "FALSE"
	IsUnknown IsTest = "UNKNOWN"
)

// Is is Expr IS [NOT] Test.
type Is struct {
	At
	Not  bool
	Test IsTest
	Expr Expr
}

// Case is CASE [Operand] WHEN .. THEN .. [ELSE Else] END.
type Case struct {
	At
	Operand Expr
	Whens   []When
	Else    Expr
}

// When is one branch of a Case.
type When struct{ Cond, Result Expr }

// Cast is CAST(Expr AS Type), Expr::Type or TRY_CAST.
type Cast struct {
	At
	Expr Expr
	Type types.Type
	Try  bool
}

// NullTreatment is IGNORE NULLS or RESPECT NULLS; empty if neither was given.
type NullTreatment string

// The treatments.
const (
	IgnoreNulls  NullTreatment = "IGNORE NULLS"
	RespectNulls NullTreatment = "RESPECT NULLS"
)

// Call is a call of a scalar, aggregate, window or generator function.
// count(*) has one *Star argument. Forms with keywords become plain calls:
//
//	EXTRACT(year FROM d)               extract('year', d)
//	TRIM(BOTH c FROM s)                trim(c, s); LEADING is ltrim, TRAILING rtrim
//	SUBSTRING(s FROM i FOR n)          substring(s, i, n)
//	POSITION(a IN s)                   position(a, s)
//	OVERLAY(s PLACING r FROM i FOR n)  overlay(s, r, i, n)
//	TIMESTAMPADD(day, n, t)            timestampadd('DAY', n, t); also DATEADD and DATE_ADD with a unit
//	TIMESTAMPDIFF(day, a, b)           timestampdiff('DAY', a, b); also DATEDIFF, DATE_DIFF and TIMEDIFF
type Call struct {
	At
	Name        string // in lower case; a qualified name keeps its dots
	Args        []Expr
	Distinct    bool
	WithinGroup []SortItem
	Filter      Expr
	Nulls       NullTreatment
	Over        *Window
}

// NamedArg is the argument Name => Value.
type NamedArg struct {
	At
	Name  Ident
	Value Expr
}

// Lambda is the argument (Params) -> Body.
type Lambda struct {
	At
	Params []Ident
	Body   Expr
}

// Row is (a, b, ..), which builds a struct.
type Row struct {
	At
	Items []Expr
}

// Subscript is Expr[Index].
type Subscript struct {
	At
	Expr, Index Expr
}

// FieldAccess is Expr.Field, where Expr is not a Name.
type FieldAccess struct {
	At
	Expr  Expr
	Field Ident
}

// Subquery is a query used as a value.
type Subquery struct {
	At
	Query *Query
}

// Exists is EXISTS (Query).
type Exists struct {
	At
	Query *Query
}

// SortItem is one key of an ORDER BY.
type SortItem struct {
	Expr       Expr
	Desc       bool
	NullsFirst bool // the default is filled in: first when ascending
}

// Window is what follows OVER, or a definition in a WINDOW clause. One that
// refers to a definition has a Ref and nothing else.
type Window struct {
	At
	Ref         Ident
	PartitionBy []Expr
	OrderBy     []SortItem
	Frame       *Frame
}

// Frame is ROWS or RANGE BETWEEN Start AND End. A lone bound ends at CurrentRow.
type Frame struct {
	Range      bool
	Start, End Bound
}

// BoundKind is the kind of one end of a frame.
type BoundKind uint8

// The kinds of bound, in the order of the rows.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// Bound is one end of a frame. Preceding and Following have an Offset.
type Bound struct {
	Kind   BoundKind
	Offset Expr
}

func (*Name) expr()         {}
func (*Literal) expr()      {}
func (*TypedLiteral) expr() {}
func (*Param) expr()        {}
func (*Star) expr()         {}
func (*Alias) expr()        {}
func (*Unary) expr()        {}
func (*Binary) expr()       {}
func (*And) expr()          {}
func (*Or) expr()           {}
func (*Between) expr()      {}
func (*InList) expr()       {}
func (*InQuery) expr()      {}
func (*Like) expr()         {}
func (*LikeList) expr()     {}
func (*Is) expr()           {}
func (*Case) expr()         {}
func (*Cast) expr()         {}
func (*Call) expr()         {}
func (*NamedArg) expr()     {}
func (*Lambda) expr()       {}
func (*Row) expr()          {}
func (*Subscript) expr()    {}
func (*FieldAccess) expr()  {}
func (*Subquery) expr()     {}
func (*Exists) expr()       {}
