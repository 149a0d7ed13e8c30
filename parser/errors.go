package parser

import (
	"fmt"

	"github.com/agnivade/levenshtein"

	"github.com/joinsql/joinsql/internal/sqlerr"
)

// Conditions that only the parser raises.
const (
	emptyStatement      sqlerr.Class = "PARSE_EMPTY_STATEMENT"
	unclosedComment     sqlerr.Class = "UNCLOSED_BRACKETED_COMMENT"
	invalidSyntax       sqlerr.Class = "INVALID_SQL_SYNTAX"
	invalidSet          sqlerr.Class = "INVALID_SET_SYNTAX"
	invalidLiteral      sqlerr.Class = "INVALID_TYPED_LITERAL"
	unsupportedLiteral  sqlerr.Class = "UNSUPPORTED_TYPED_LITERAL"
	literalOutOfRange   sqlerr.Class = "INVALID_NUMERIC_LITERAL_RANGE"
	tooManyDigits       sqlerr.Class = "DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION"
	unsupportedType     sqlerr.Class = "UNSUPPORTED_DATATYPE"
	missingSize         sqlerr.Class = "DATATYPE_MISSING_SIZE"
	invalidEscape       sqlerr.Class = "INVALID_ESC"
	invalidUnit         sqlerr.Class = "INVALID_PARAMETER_VALUE.DATETIME_UNIT"
	invalidBucketCount  sqlerr.Class = "INVALID_BUCKET_COUNT"
	incompatibleJoin    sqlerr.Class = "INCOMPATIBLE_JOIN_TYPES"
	duplicateCTE        sqlerr.Class = "DUPLICATED_CTE_NAMES"
	duplicateWindow     sqlerr.Class = "INVALID_SQL_SYNTAX.REPETITIVE_WINDOW_DEFINITION"
	duplicateClause     sqlerr.Class = "DUPLICATE_CLAUSES"
	duplicateKey        sqlerr.Class = "DUPLICATE_KEY"
	conflictingOrdering sqlerr.Class = "UNSUPPORTED_FEATURE.COMBINATION_QUERY_RESULT_CLAUSES"
)

// fail keeps the first error and moves to the end of the input.
func (p *parser) fail(err *sqlerr.Error) {
	if p.err == nil {
		p.err = err
	}
	p.pos = len(p.tokens) - 1
}

// expected fails at the next token.
func (p *parser) expected(what string) {
	if p.err != nil {
		return
	}
	t := p.peek(0)
	if t.key == "|>" {
		p.unsupported("pipe syntax")
		return
	}
	err := sqlerr.Syntax.At(t.span(), "syntax error at %s: expected %s", p.describe(t), what)
	switch {
	case t.kind == Hint:
		err.Hint = "A hint goes straight after SELECT"
	case t.kind == String && p.sql[t.start] == '"':
		err.Hint = "Double quotes make a string; quote a name with backticks"
	default:
		err.Hint = p.misspeltClause()
	}
	p.fail(err)
}

// misspeltClause returns a hint if the next word is nearly that of a clause, or
// the word before it, which may have been taken for an alias: SELECT * FORM t.
func (p *parser) misspeltClause() string {
	for _, t := range p.tokens[max(p.pos-1, 0) : p.pos+1] {
		if t.kind != Word || len(t.key) < 3 || isKeyword(t.key) {
			continue
		}
		for _, clause := range []string{"FROM", "JOIN", "WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", "UNION"} {
			if t.key[0] == clause[0] && len(t.key) <= len(clause)+1 && levenshtein.ComputeDistance(t.key, clause) <= 2 {
				return fmt.Sprintf("Did you mean %s for %s?", clause, p.describe(&t))
			}
		}
	}
	return ""
}

// unsupported refuses the feature that begins at the next token.
func (p *parser) unsupported(feature string) {
	p.fail(sqlerr.Unsupported.At(p.peek(0).span(), "%s is not supported", feature))
}

func (p *parser) describe(t *token) string {
	switch t.kind {
	case endOfInput:
		return "end of input"
	case String, QuotedName:
		return fmt.Sprintf("%.40s", p.text(t))
	}
	return fmt.Sprintf("'%.40s'", p.text(t))
}

func describeKey(key string) string {
	if isWordRune(rune(key[0])) {
		return key
	}
	return "'" + key + "'"
}
