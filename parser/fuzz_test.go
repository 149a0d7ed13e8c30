package parser

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/joinsql/joinsql/internal/sqlerr"
	"github.com/joinsql/joinsql/parser/ast"
)

// seeds returns the inputs of TestParse as statements.
func seeds(tb testing.TB) []string {
	paths, err := filepath.Glob("testdata/parse/*")
	if err != nil {
		tb.Fatal(err)
	}
	var statements []string
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			tb.Fatal(err)
		}
		for test := range strings.SplitSeq(string(data), "\n\n") {
			input, _, _ := strings.Cut(test, "\n----")
			prefix := "SELECT "
			for line := range strings.SplitSeq(input, "\n") {
				if line == "statement" {
					prefix = ""
				} else if !strings.HasPrefix(line, "#") {
					statements = append(statements, prefix+line)
				}
			}
		}
	}
	return statements
}

// checkAnyText asserts what holds for all input: an error is the user's and
// not ours, and has its place within the text.
func checkAnyText(t *testing.T, sql string) {
	Tokens(sql)
	Split(sql)
	statement, err := Parse(sql)
	if err != nil {
		e, ok := errors.AsType[*sqlerr.Error](err)
		if !ok || e.Class == sqlerr.Internal || e.Span.Start > e.Span.End || e.Span.End > len(sql) {
			t.Fatalf("%q: %#v", sql, err)
		}
		return
	}
	if query, ok := statement.(*ast.Query); ok {
		if block, ok := query.Body.(*ast.Select); ok {
			for _, item := range block.Items {
				ast.Format(item)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, sql := range seeds(f) {
		f.Add(sql)
	}
	f.Fuzz(checkAnyText)
}

func TestDamagedStatements(t *testing.T) {
	for _, sql := range seeds(t) {
		for _, token := range Tokens(sql) {
			checkAnyText(t, sql[:token.Start])
			checkAnyText(t, sql[:token.Start]+sql[token.End:])
			checkAnyText(t, sql[:token.End]+" "+sql[token.Start:])
		}
	}
}
