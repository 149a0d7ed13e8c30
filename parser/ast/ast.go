// Package ast is the syntax tree of Spark SQL.
//
// Names are kept as written, without their quotes, and are compared ignoring
// case. Parentheses leave no node. Every node knows its place in the text.
package ast

import "github.com/joinsql/joinsql/internal/sqlerr"

// Node is any part of a statement.
type Node interface{ Pos() sqlerr.Span }

// At is the place of the node that embeds it.
type At struct{ Span sqlerr.Span }

// Pos returns the bytes of the statement that the node was read from.
func (a At) Pos() sqlerr.Span { return a.Span }

// SetPos moves the node.
func (a *At) SetPos(span sqlerr.Span) { a.Span = span }

// placed is a node whose place is set once all of it has been read.
type placed interface {
	Node
	SetPos(sqlerr.Span)
}

// Ident is a single name. The zero Ident stands for a name that was left out.
type Ident struct {
	At
	Name string
}

// Name is a dotted name: of a table, or as an expression of a column and its
// fields. CURRENT_DATE and the like are Names too, since a column may hide them.
type Name struct {
	At
	Parts []string
	// Quoted tells that the last part was in backticks, so that it may be a
	// pattern under spark.sql.parser.quotedRegexColumnNames.
	Quoted bool
}

// Last returns the name without its qualifiers.
func (n *Name) Last() string { return n.Parts[len(n.Parts)-1] }

// Qualifier returns the parts before the last.
func (n *Name) Qualifier() []string { return n.Parts[:len(n.Parts)-1] }

// Names returns the text of each identifier.
func Names(idents []Ident) []string {
	names := make([]string, len(idents))
	for i, id := range idents {
		names[i] = id.Name
	}
	return names
}
