package joinsql_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"

	"github.com/joinsql/joinsql"
)

// endless has far more rows than any test could read.
const endless = "SELECT id FROM range(1000000000000)"

func open(t testing.TB, options joinsql.Options) *joinsql.DB {
	t.Helper()
	db, err := joinsql.Open(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	return db
}

type querier interface {
	Query(context.Context, string, ...any) (*joinsql.Result, error)
}

func query(t testing.TB, q querier, sql string, args ...any) *joinsql.Result {
	t.Helper()
	result, err := q.Query(t.Context(), sql, args...)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return result
}

// firstRow returns the first row, with its values between bars.
func firstRow(t *testing.T, q querier, sql string, args ...any) string {
	t.Helper()
	result := query(t, q, sql, args...)
	defer result.Release()
	if !result.Next() {
		t.Fatalf("%s: no rows, %v", sql, result.Err())
	}
	var values []string
	for _, column := range result.Record().Columns() {
		values = append(values, column.ValueStr(0))
	}
	return strings.Join(values, "|")
}

func TestRecordsComeInOrderAndOwnTheirMemory(t *testing.T) {
	const rows = 300_000
	result := query(t, open(t, joinsql.Options{Executors: 4}), "SELECT id, CAST(id + 1000000000000 AS STRING) FROM range(?)", rows)
	var records []arrow.Record
	for result.Next() {
		records = append(records, result.Record())
	}
	result.Release()
	var want int64
	for _, record := range records {
		for i, id := range record.Column(0).(*array.Int64).Int64Values() {
			if text := record.Column(1).(*array.StringView).Value(i); id != want || text != fmt.Sprint(want+1e12) {
				t.Fatalf("row %d is %d, %q", want, id, text)
			}
			want++
		}
	}
	if want != rows || result.Err() != nil {
		t.Errorf("got %d rows, %v", want, result.Err())
	}
}

func TestArgumentsAreValues(t *testing.T) {
	db := open(t, joinsql.Options{Settings: map[string]string{"spark.sql.session.timeZone": "+01:00", "x": "1"}})
	for _, c := range []struct {
		arg  any
		want string
	}{
		{"'; DROP TABLE t; -- ${x} ?", "string|'; DROP TABLE t; -- ${x} ?"},
		{nil, "void|(null)"},
		{(*int)(nil), "void|(null)"},
		{1, "int|1"},
		{int64(1), "bigint|1"},
		{uint64(math.MaxUint64), "decimal(20,0)|18446744073709551615"},
		{float32(1.5), "float|1.5"},
		{[]byte("ab"), "binary|ab"},
		{[]any{1, nil, int64(2)}, "array<bigint>|[1, null, 2]"},
		{time.Unix(0, 0), "timestamp|1970-01-01 01:00:00"},
		{sql.NullBool{Bool: true, Valid: true}, "boolean|true"},
	} {
		if got := firstRow(t, db, "SELECT typeof(:v), CAST(:v AS STRING)", sql.Named("v", c.arg)); got != c.want {
			t.Errorf("%#v: got %s, want %s", c.arg, got, c.want)
		}
	}
	for _, args := range [][]any{nil, {struct{}{}}, {[]any{1, true}}} {
		if _, err := db.Query(t.Context(), "SELECT ?", args...); !errors.As(err, new(*joinsql.Error)) {
			t.Errorf("%v: got %v", args, err)
		}
	}
}

func TestSessionsShareOnlyTables(t *testing.T) {
	db := open(t, joinsql.Options{})
	a, b := db.Conn(), db.Conn()
	summary, err := a.Exec(t.Context(), "CREATE TABLE t (n INT); INSERT INTO t VALUES (1), (2); CREATE TEMP VIEW v AS SELECT 1; SET x=5")
	if err != nil || summary.RowsWritten != 2 {
		t.Fatal(summary, err)
	}
	if got := firstRow(t, b, "SELECT sum(n) FROM t"); got != "3" {
		t.Errorf("got %s", got)
	}
	for _, sql := range []string{"SELECT * FROM v", "SELECT ${x}"} {
		firstRow(t, a, sql)
		if _, err := b.Exec(t.Context(), sql); err == nil {
			t.Errorf("%s ran in another session", sql)
		}
	}
}

func TestResultFeedsAnotherTable(t *testing.T) {
	db := open(t, joinsql.Options{})
	result := query(t, db, "SELECT id, id * 0.5 AS half, id % 2 = 0 AS even FROM range(5000)")
	defer result.Release()
	if err := db.RegisterArrow(t.Context(), "copy", result); err != nil {
		t.Fatal(err)
	}
	if got := firstRow(t, db, "SELECT count(*), CAST(sum(half) AS STRING) FROM copy WHERE even"); got != "2500|3123750.0" {
		t.Errorf("got %s", got)
	}
}

func TestErrorAfterSomeRows(t *testing.T) {
	result := query(t, open(t, joinsql.Options{Executors: 1}), "SELECT 1 DIV (id - 50000) FROM range(100000)")
	defer result.Release()
	for result.Next() {
	}
	if e, ok := errors.AsType[*joinsql.Error](result.Err()); !ok || e.Class != "DIVIDE_BY_ZERO" {
		t.Errorf("got %v", result.Err())
	}
}

func TestWarnings(t *testing.T) {
	result := query(t, open(t, joinsql.Options{}), "SELECT /*+ MAPJOIN(c) */ * FROM range(3) a JOIN range(3) b USING (id)")
	defer result.Release()
	if w := result.Warnings(); len(w) != 1 || !strings.Contains(w[0], "MAPJOIN(c)") {
		t.Errorf("got %q", w)
	}
}

func TestStoppingAQuery(t *testing.T) {
	for _, how := range []string{"cancel", "close the Conn", "close the DB"} {
		db := open(t, joinsql.Options{Executors: 3})
		conn := db.Conn()
		ctx, cancel := context.WithCancel(t.Context())
		result, err := conn.Query(ctx, endless)
		if err != nil || !result.Next() {
			t.Fatal(how, err)
		}
		switch how {
		case "cancel":
			cancel()
		case "close the Conn":
			err = conn.Close()
		default:
			err = db.Close()
		}
		for result.Next() {
		}
		if err != nil || !errors.Is(result.Err(), context.Canceled) {
			t.Errorf("%s: got %v, %v", how, err, result.Err())
		}
		if _, err := conn.Exec(t.Context(), "SELECT 1"); errors.Is(err, joinsql.ErrClosed) == (how == "cancel") {
			t.Errorf("%s: the next statement gave %v", how, err)
		}
		cancel()
	}
}

func TestConcurrentStatementsInOneSession(t *testing.T) {
	db := open(t, joinsql.Options{Executors: 2})
	idle := query(t, db, endless)
	defer idle.Release()
	if _, err := db.Exec(t.Context(), "CREATE TABLE t (n INT)"); err != nil {
		t.Fatal(err)
	}
	var writers sync.WaitGroup
	for n := range 8 {
		writers.Go(func() {
			if _, err := db.Exec(t.Context(), "SET a=b; INSERT INTO t VALUES (:n); SELECT * FROM t", sql.Named("n", n)); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if got := firstRow(t, db, "SELECT count(*), sum(n) FROM t"); got != "8|28" {
		t.Errorf("got %s", got)
	}
}

func TestBadOptions(t *testing.T) {
	for _, options := range []joinsql.Options{
		{Executors: -1}, {Memory: 5}, {Settings: map[string]string{"joinsql.no": ""}},
		{Settings: map[string]string{"spark.sql.session.timeZone": "Nowhere"}},
	} {
		if _, err := joinsql.Open(options); err == nil {
			t.Errorf("%+v was accepted", options)
		}
	}
}

func drain(b *testing.B, db *joinsql.DB, sql string) {
	b.ReportAllocs()
	for b.Loop() {
		result := query(b, db, sql)
		for result.Next() {
		}
		if result.Release(); result.Err() != nil {
			b.Fatal(result.Err())
		}
	}
}

func BenchmarkSmallQuery(b *testing.B) {
	db := open(b, joinsql.Options{})
	if _, err := db.Exec(b.Context(), "CREATE TABLE t AS SELECT id, id % 10 AS k FROM range(100)"); err != nil {
		b.Fatal(err)
	}
	b.Run("constant", func(b *testing.B) { drain(b, db, "SELECT 1") })
	b.Run("join", func(b *testing.B) { drain(b, db, "SELECT a.k, count(*) FROM t a JOIN t b ON a.k = b.id GROUP BY a.k") })
}

func BenchmarkTenMillionRows(b *testing.B) {
	drain(b, open(b, joinsql.Options{}), "SELECT id, id * 0.5D, CAST(id AS STRING) FROM range(10000000)")
}
