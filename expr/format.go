package expr

import (
	"fmt"
	"strings"

	"github.com/joinsql/joinsql/types"
)

// Format returns e as SQL with no more parentheses than it needs. name gives
// the text of a column; if it is nil, that is the column's Name.
func Format(e Expr, name func(*Column) string) string {
	if name == nil {
		name = func(c *Column) string { return c.Name }
	}
	f := formatter{name: name}
	f.write(e, loosest)
	return f.String()
}

// precedence is how tightly an operator binds.
type precedence int

const (
	loosest precedence = iota
	disjunction
	conjunction
	negation
	comparison
	bitOr
	bitXor
	bitAnd
	shift
	sum
	product
	prefix
	tightest
)

// shownListItems is the most items of an IN list that are written out.
const shownListItems = 20

// operator returns how a call is written, which is by name if its precedence is tightest.
func (e *Call) operator() (string, precedence) {
	name := e.Func.Name()
	switch name {
	case "negative":
		return "-", prefix
	case "positive":
		return "+", prefix
	case "~":
		return name, prefix
	case "*", "/", "%", "div":
		return strings.ToUpper(name), product
	case "+", "-":
		return name, sum
	case "<<", ">>", ">>>":
		return name, shift
	case "&":
		return name, bitAnd
	case "^":
		return name, bitXor
	case "|":
		return name, bitOr
	case "like", "ilike", "rlike":
		return strings.ToUpper(name), comparison
	}
	return name, tightest
}

func precedenceOf(e Expr) precedence {
	switch e := e.(type) {
	case *Or:
		return disjunction
	case *And:
		return conjunction
	case *Not:
		return negation
	case *Compare, *IsNull, *In:
		return comparison
	case *Call:
		_, p := e.operator()
		return p
	case *Literal:
		if e.Type().IsNumeric() && strings.HasPrefix(e.Value.SQL(), "-") {
			return prefix
		}
	}
	return tightest
}

type formatter struct {
	strings.Builder
	name func(*Column) string
}

// write writes e, in parentheses if it binds less tightly than its place demands.
func (f *formatter) write(e Expr, place precedence) {
	own := precedenceOf(e)
	if own < place {
		f.WriteByte('(')
		defer f.WriteString(")")
	}
	switch e := e.(type) {
	case *Column:
		f.WriteString(f.name(e))
	case *Literal:
		f.WriteString(e.Value.SQL())
	case *Call:
		f.call(e)
	case *Cast:
		f.cast(e)
	case *Compare:
		f.list(e.Children(), " "+e.Op.String()+" ", own+1)
	case *And:
		f.list(e.Terms, " AND ", own)
	case *Or:
		f.list(e.Terms, " OR ", own)
	case *Not:
		f.after("NOT ", e.Input, own)
	case *IsNull:
		f.isNull(e)
	case *In:
		f.in(e)
	case *Case:
		f.caseOf(e)
	case *Coalesce:
		f.function("coalesce", e.Args)
	case *Lambda:
		f.function("", Exprs(e.Params))
		f.after(" -> ", e.Body, loosest)
	}
}

func (f *formatter) after(text string, e Expr, place precedence) {
	f.WriteString(text)
	f.write(e, place)
}

func (f *formatter) list(items []Expr, separator string, place precedence) {
	for i, item := range items {
		if i > 0 {
			f.WriteString(separator)
		}
		f.write(item, place)
	}
}

func (f *formatter) function(name string, args []Expr) {
	f.WriteString(name + "(")
	f.list(args, ", ", loosest)
	f.WriteByte(')')
}

func (f *formatter) call(e *Call) {
	switch symbol, own := e.operator(); own {
	case tightest:
		f.function(symbol, e.Args)
	case prefix:
		f.after(symbol, e.Args[0], tightest)
	default:
		f.write(e.Args[0], max(own, comparison+1))
		f.after(" "+symbol+" ", e.Args[1], own+1)
		if len(e.Args) > 2 {
			f.after(" ESCAPE ", e.Args[2], tightest)
		}
	}
}

func (f *formatter) cast(e *Cast) {
	if e.Mode == types.CastTry {
		f.WriteString("TRY_")
	}
	f.after("CAST(", e.Input, loosest)
	f.WriteString(" AS " + e.To.SQL() + ")")
}

func (f *formatter) isNull(e *IsNull) {
	f.write(e.Input, comparison+1)
	if e.Negated {
		f.WriteString(" IS NOT NULL")
	} else {
		f.WriteString(" IS NULL")
	}
}

func (f *formatter) in(e *In) {
	f.write(e.Input, comparison+1)
	f.WriteString(" IN (")
	f.list(e.List[:min(len(e.List), shownListItems)], ", ", loosest)
	if more := len(e.List) - shownListItems; more > 0 {
		fmt.Fprintf(f, ", ... %d more", more)
	}
	f.WriteByte(')')
}

func (f *formatter) caseOf(e *Case) {
	f.WriteString("CASE")
	for i, condition := range e.Conditions {
		f.after(" WHEN ", condition, loosest)
		f.after(" THEN ", e.Results[i], loosest)
	}
	if l, ok := e.Else.(*Literal); !ok || !l.Value.IsNull() {
		f.after(" ELSE ", e.Else, loosest)
	}
	f.WriteString(" END")
}
