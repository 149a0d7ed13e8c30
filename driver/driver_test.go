package driver_test

import (
	"context"
	"database/sql"
	"errors"
	"reflect"
	"testing"
	"time"

	"github.com/joinsql/joinsql"
	"github.com/joinsql/joinsql/driver"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, dataSourceName string) *sql.DB {
	t.Helper()
	db, err := driver.Open(dataSourceName)
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	return db
}

func TestValuesAndColumnTypes(t *testing.T) {
	db := open(t, ":memory:?memory=64MB&spark.sql.session.timeZone=%2B01:00")
	for _, c := range []struct {
		expression, typeName string
		want                 any
	}{
		{"true", "BOOLEAN", true},
		{"1Y", "TINYINT", int64(1)},
		{"1.5F", "FLOAT", 1.5},
		{"-1.50", "DECIMAL", "-1.50"},
		{"'longer than twelve bytes'", "STRING", "longer than twelve bytes"},
		{"X'00FF'", "BINARY", []byte{0, 255}},
		{"X''", "BINARY", []byte{}},
		{"DATE '1969-12-31'", "DATE", time.Date(1969, 12, 31, 0, 0, 0, 0, time.UTC)},
		{"TIMESTAMP '2024-01-01 01:00:00'", "TIMESTAMP", time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)},
		{"INTERVAL '3' DAY", "INTERVAL DAY", "INTERVAL '3' DAY"},
		{"CAST(NULL AS INT)", "INT", nil},
	} {
		rows, err := db.Query("SELECT " + c.expression)
		check(t, err)
		columns, err := rows.ColumnTypes()
		check(t, err)
		var got any
		rows.Next()
		check(t, errors.Join(rows.Scan(&got), rows.Close()))
		if !reflect.DeepEqual(got, c.want) || columns[0].DatabaseTypeName() != c.typeName {
			t.Errorf("%s: got %#v of type %s", c.expression, got, columns[0].DatabaseTypeName())
		}
		if got != nil && reflect.TypeOf(got) != columns[0].ScanType() {
			t.Errorf("%s: the scan type is %s", c.expression, columns[0].ScanType())
		}
	}
}

func TestConnectionsShareTables(t *testing.T) {
	db := open(t, "")
	db.SetMaxIdleConns(0)
	_, err := db.Exec("CREATE TABLE t (n BIGINT)")
	check(t, err)
	insert, err := db.Prepare("INSERT INTO t SELECT id FROM range(:n)")
	check(t, err)
	result, err := insert.Exec(sql.Named("n", 5000))
	check(t, err)
	if n, err := result.RowsAffected(); n != 5000 || err != nil {
		t.Errorf("%d rows affected, %v", n, err)
	}
	rows, err := db.Query("SELECT n FROM t ORDER BY n")
	check(t, err)
	want := 0
	for n := 0; rows.Next(); want++ {
		if check(t, rows.Scan(&n)); n != want {
			t.Fatalf("got %d, want %d", n, want)
		}
	}
	if want != 5000 || rows.Err() != nil {
		t.Errorf("got %d rows, %v", want, rows.Err())
	}
}

func TestOpenDBLeavesTheDatabaseOpen(t *testing.T) {
	shared, err := joinsql.Open(joinsql.Options{})
	check(t, err)
	defer shared.Close()
	db := driver.OpenDB(shared)
	_, err = db.Exec("CREATE TABLE t AS SELECT 1 AS n")
	check(t, errors.Join(err, db.Close()))
	_, err = shared.Exec(t.Context(), "SELECT n FROM t")
	check(t, err)
}

func TestFailures(t *testing.T) {
	db := open(t, "")
	if _, err := db.Query("SELECT 1 +"); !errors.As(err, new(*joinsql.Error)) {
		t.Errorf("bad SQL: got %v", err)
	}
	if _, err := db.Begin(); err == nil {
		t.Error("a transaction began")
	}
	ctx, cancel := context.WithCancel(t.Context())
	rows, err := db.QueryContext(ctx, "SELECT id FROM range(1000000000000)")
	check(t, err)
	for cancel(); rows.Next(); {
	}
	if !errors.Is(rows.Err(), context.Canceled) {
		t.Errorf("cancelled: got %v", rows.Err())
	}
	for _, name := range []string{"?executors=many", "?memory=x", "?joinsql.no=1", "?%"} {
		if _, err := driver.Open(name); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

func BenchmarkTenMillionRows(b *testing.B) {
	db := open(b, "")
	for b.Loop() {
		rows, err := db.Query("SELECT id, id * 0.5D, CAST(id AS STRING) FROM range(10000000)")
		check(b, err)
		var (
			id   int64
			half float64
			text string
		)
		for err == nil && rows.Next() {
			err = rows.Scan(&id, &half, &text)
		}
		check(b, errors.Join(err, rows.Err()))
	}
}
