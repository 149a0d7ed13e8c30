package ast_test

import (
	"testing"

	"github.com/joinsql/joinsql/parser"
	"github.com/joinsql/joinsql/parser/ast"
)

func TestSame(t *testing.T) {
	parse := func(sql string) ast.Statement {
		statement, err := parser.Parse(sql)
		if err != nil {
			t.Fatal(err)
		}
		return statement
	}
	first := parse("SELECT x, 'a', cast(1 AS DECIMAL(3,1)) FROM t WHERE k IN (SELECT 1)")
	for sql, want := range map[string]bool{
		"select  X, 'a', CAST(1 AS decimal(3, 1)) from `T` where k in (select 1)": true,
		"SELECT x, 'A', cast(1 AS DECIMAL(3,1)) FROM t WHERE k IN (SELECT 1)":     false,
		"SELECT x, 'a', cast(1 AS DECIMAL(3,2)) FROM t WHERE k IN (SELECT 1)":     false,
		"SELECT x, 'a', cast(1 AS DECIMAL(3,1)) FROM t WHERE k IN (SELECT 1L)":    false,
		"SELECT x, 'a', cast(1 AS DECIMAL(3,1)) FROM t WHERE k NOT IN (SELECT 1)": false,
		"SELECT x, 'a', cast(1 AS DECIMAL(3,1)) FROM t":                           false,
	} {
		if got := ast.Same(first, parse(sql)); got != want {
			t.Errorf("%s: got %v", sql, got)
		}
	}
}
