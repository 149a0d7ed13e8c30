package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/joinsql/joinsql/bench/answer"
)

func TestKeyFromQuery(t *testing.T) {
	db, err := openDuckDB("", `CREATE TABLE t AS FROM (VALUES ('a', 3), ('b', 2), ('c', 2), ('d', 1)) v(s, n)`)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	for _, c := range []struct{ query, right, wrong string }{
		{"SELECT s FROM t", "d a c b", "a a c b"},
		{"SELECT s FROM t ORDER BY n LIMIT 2", "d c", "d a"},
		{"SELECT s FROM t ORDER BY -t.n, 1 DESC LIMIT 2", "a c", "a b"},
		{"SELECT s AS n FROM t ORDER BY n LIMIT 2", "a b", "a c"},
		{"SELECT * FROM (FROM t ORDER BY s LIMIT 2) ORDER BY n + 1", "b,2 a,3", "a,3 b,2"},
		{"SELECT n FROM t UNION SELECT 0 ORDER BY n LIMIT 2", "0 1", "1 0"},
		{"SELECT sum(n * 0.10), avg(n) / 3, DATE '2026-01-02' FROM t", "0.8,0.666667,2026-01-02", "0.8,0.666666,2026-01-02"},
	} {
		want, err := db.expect(c.query)
		if err != nil {
			t.Fatalf("%s: %v", c.query, err)
		}
		if !slices.Equal(want.Tables, []string{"t"}) {
			t.Errorf("%s: reads %v", c.query, want.Tables)
		}
		for records, right := range map[string]bool{c.right: true, c.wrong: false} {
			rows, err := answer.ParseCSV("header\n" + strings.ReplaceAll(records, " ", "\n") + "\n")
			if err != nil {
				t.Fatal(err)
			}
			if err := want.Key.Check(rows); (err == nil) != right {
				t.Errorf("%s: checking %q gave %v", c.query, records, err)
			}
		}
	}
	if _, err := db.expect("FROM t LIMIT 1 OFFSET 1"); err == nil {
		t.Error("OFFSET was ignored")
	}
}

func TestOnlyTwoKeysAreRewritten(t *testing.T) {
	queries, err := tpcds.queries()
	if err != nil || len(queries) != 99 {
		t.Fatalf("%d queries, %v", len(queries), err)
	}
	for _, q := range queries {
		if rewritten := q.key != q.duckdb; rewritten != (q.name == "q66" || q.name == "q78") {
			t.Errorf("%s: rewritten is %v", q.name, rewritten)
		}
	}
}

func TestPeakMemoryIsTheChildsOwn(t *testing.T) {
	ballast := slices.Repeat([]byte{1}, 128<<20)
	h := &harness{scratch: t.TempDir()}
	output, used, err := h.measure([]string{"echo", "hello"}, time.Minute)
	if err != nil || output != "hello\n" || used.peakBytes <= 0 || used.peakBytes > 32<<20 {
		t.Errorf("got %q, %+v, %v", output, used, err)
	}
	runtime.KeepAlive(ballast)

	_, _, err = h.measure([]string{"sleep", "60"}, time.Millisecond)
	if !strings.Contains(fmt.Sprint(err), "cut off") {
		t.Errorf("a run past its timeout gave %v", err)
	}
}

func TestHalfMadeDataIsNotKept(t *testing.T) {
	h := &harness{options: options{data: t.TempDir(), scale: 1}}
	for _, outcome := range []error{errors.New("disk full"), nil} {
		data, err := h.dataset("set", func(dir string, _ float64) error {
			return errors.Join(os.WriteFile(filepath.Join(dir, "t.parquet"), nil, 0o644), outcome)
		})
		if !errors.Is(err, outcome) || exists(data.dir) != (outcome == nil) || exists(data.tables["t"]) != (outcome == nil) {
			t.Errorf("after %v: %v, %v", outcome, data, err)
		}
	}
}
