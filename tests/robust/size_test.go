package robust

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/joinsql/joinsql/internal/sqlerr"
	"github.com/joinsql/joinsql/parser"
)

const smallTable = "CREATE TABLE t AS SELECT CAST(id AS INT) k, id % 3 x FROM range(10)"

// repeated joins n copies of a format, in which %[1]d counts from 1 and %[2]d from 0.
func repeated(n int, format, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format+"%.0[3]s", i+1, i, "")
	}
	return strings.Join(parts, separator)
}

func joinChain(tables int) string {
	return "SELECT count(*) FROM t t0 " + repeated(tables-1, "JOIN t t%[1]d ON t%[2]d.k = t%[1]d.k", " ")
}

func doubling(n int, step string) string {
	return "WITH c0 AS (SELECT k, x FROM t), " + repeated(n, "c%[1]d AS ("+step+")", ", ") + fmt.Sprint(" SELECT count(*) FROM c", n)
}

// largeStatements give a statement of any size over smallTable, and its one value.
var largeStatements = []struct {
	name string
	size int
	of   func(n int) (sql string, want int)
}{
	{"IN items", 100_000, func(n int) (string, int) {
		return "SELECT count(*) FROM t WHERE x IN (" + repeated(n, "%[1]d", ", ") + ")", 6
	}},
	{"IN strings", 100_000, func(n int) (string, int) {
		return "SELECT count(*) FROM t WHERE CAST(k AS STRING) NOT IN (" + repeated(n, "'%[1]d'", ", ") + ")", 1
	}},
	{"VALUES rows", 10_000, func(n int) (string, int) {
		return "SELECT count(b) FROM VALUES " + repeated(n, "(%[1]d, 'row %[1]d', %[1]d.5)", ", ") + " v(a, b, c)", n
	}},
	{"ORs", 5000, func(n int) (string, int) {
		return "SELECT count(*) FROM t WHERE " + repeated(n, "(k = %[1]d AND x < %[1]d + 3)", " OR "), 9
	}},
	{"ORs in a join", 5000, func(n int) (string, int) {
		return "SELECT count(*) FROM t a JOIN t b ON " + repeated(n, "(a.k = %[1]d AND b.k = %[2]d)", " OR "), 9
	}},
	{"ANDs", 5000, func(n int) (string, int) {
		return "SELECT count(*) FROM t WHERE " + repeated(n, "k + x <> -%[1]d", " AND "), 10
	}},
	{"CASE branches", 5000, func(n int) (string, int) {
		return "SELECT sum(CASE k " + repeated(n, "WHEN %[1]d THEN %[2]d", " ") + " END) FROM t", 36
	}},
	{"UNION ALL branches", 1000, func(n int) (string, int) {
		return "SELECT count(v) FROM (" + repeated(n, "SELECT k + %[1]d v FROM t", " UNION ALL ") + ")", 10 * n
	}},
	{"columns", 2000, func(n int) (string, int) {
		wide := "(SELECT DISTINCT k, " + repeated(n, "k + %[1]d c%[1]d", ", ") + " FROM t)"
		return "SELECT count(hash(*)) FROM (SELECT * FROM " + wide + " a JOIN t USING (k) ORDER BY c1 LIMIT 5)", 5
	}},
	{"aggregates", 2000, func(n int) (string, int) {
		return "SELECT count(hash(*)) FROM (SELECT " + repeated(n, "sum(k + %[1]d)", ", ") + " FROM t GROUP BY x)", 3
	}},
	{"CTEs read twice by unions", 200, func(n int) (string, int) {
		return doubling(n, "SELECT k, x FROM c%[2]d WHERE x = 0 UNION ALL SELECT k, x FROM c%[2]d WHERE x > 0"), 10
	}},
	{"CTEs read twice by joins", 200, func(n int) (string, int) {
		return doubling(n, "SELECT a.k, b.x FROM c%[2]d a JOIN c%[2]d b ON a.k = b.k"), 10
	}},
	{"CTEs read twice by subqueries", 200, func(n int) (string, int) {
		return doubling(n, "SELECT k, x FROM c%[2]d a WHERE x >= (SELECT min(x) FROM c%[2]d b WHERE b.k = a.k)"), 10
	}},
	{"joins in a chain", 200, func(n int) (string, int) { return joinChain(n), 10 }},
	{"joins in a star", 200, func(n int) (string, int) {
		return "SELECT count(*) FROM t t0 " + repeated(n, "JOIN t t%[1]d ON t0.k + %[1]d = t%[1]d.k + %[1]d", " "), 10
	}},
	{"outer joins", 200, func(n int) (string, int) {
		return fmt.Sprintf("SELECT count(t%d.x) FROM t t0 ", n) + repeated(n, "LEFT JOIN t t%[1]d ON t%[2]d.k = t%[1]d.k", " "), 10
	}},
	{"subqueries", 200, func(n int) (string, int) {
		return "SELECT count(*) FROM t a WHERE " + repeated(n, "EXISTS (SELECT 1 FROM t b WHERE b.k = a.k AND b.x < %[1]d + 2)", " AND "), 10
	}},
}

// TestCostGrowsWithSize takes the bytes allocated as a measure of work that does not depend on the machine.
func TestCostGrowsWithSize(t *testing.T) {
	s := open(t, 2, ampleMemory)
	s.must(smallTable)
	for _, statement := range largeStatements {
		allocated := func(n int) float64 {
			sql, want := statement.of(n)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			s.expect(sql, fmt.Sprint(want))
			runtime.ReadMemStats(&after)
			return float64(after.TotalAlloc - before.TotalAlloc)
		}
		small, large := allocated(statement.size/4), allocated(statement.size)
		if large > 8*small {
			t.Errorf("%s: 4 times the size allocates %.1f times as much", statement.name, large/small)
		}
	}
}

func TestLimitsAreRefused(t *testing.T) {
	s := open(t, 1, ampleMemory)
	nested := func(n int, open, inner, closing string) string {
		return strings.Repeat(open, n) + inner + strings.Repeat(closing, n)
	}
	for _, test := range []struct {
		sql  string
		want sqlerr.Class
	}{
		{"SELECT '" + strings.Repeat("x", parser.MaxStatementBytes) + "'", sqlerr.PastLimit},
		{"SELECT " + nested(parser.MaxNesting+1, "(", "1", ")"), sqlerr.PastLimit},
		{nested(parser.MaxNesting+1, "SELECT * FROM (", "SELECT 1", ")"), sqlerr.PastLimit},
		{"SELECT " + nested(parser.MaxNesting+1, "CASE WHEN true THEN ", "1", " END"), sqlerr.PastLimit},
		{"SELECT CAST(NULL AS " + nested(parser.MaxNesting+1, "ARRAY<", "INT", ">") + ")", sqlerr.PastLimit},
		{"SELECT 1" + strings.Repeat(" + 1", parser.MaxDepth+1), sqlerr.PastLimit},
		{"SELECT " + strings.Repeat("NOT ", 100_000) + "true", sqlerr.PastLimit},
		{joinChain(parser.MaxDepth + 2), sqlerr.PastLimit},
		{"SELECT " + nested(100, "nullif(", "id", ", 1)") + " FROM range(1)", sqlerr.PastLimit},
		{"SELECT 1 FROM range(1) GROUP BY CUBE (" + repeated(15, "id + %[1]d", ", ") + ")", sqlerr.PastLimit},
		{"SELECT repeat('x', 200000000)", sqlerr.PastLimit},
		{"SELECT sequence(1, 100000000)", sqlerr.PastLimit},
		{"WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT count(*) FROM r", "RECURSION_LEVEL_LIMIT_EXCEEDED"},
	} {
		if err := s.execute(t.Context(), test.sql); sqlerr.ClassOf(err) != test.want {
			t.Errorf("%.60s: got %.200v, want %s", test.sql, err, test.want)
		}
	}
	s.expect("SELECT "+nested(parser.MaxNesting-10, "(1 + ", "id", ")")+" FROM range(1)", fmt.Sprint(parser.MaxNesting-10))
	s.expect(nested(parser.MaxNesting-10, "SELECT id + 1 id FROM (", "SELECT id FROM range(1)", ")"), fmt.Sprint(parser.MaxNesting-10))
	s.expect("SELECT id"+strings.Repeat(" + 1", parser.MaxDepth-10)+" FROM range(1)", fmt.Sprint(parser.MaxDepth-10))
}
