package joinsql_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v15/arrow/array"

	"github.com/joinsql/joinsql"
	"github.com/joinsql/joinsql/driver"
)

func printLargeIDs(ctx context.Context) error {
	db, err := joinsql.Open(joinsql.Options{Memory: 1 << 30})
	if err != nil {
		return err
	}
	defer db.Close()

	result, err := db.Query(ctx, "SELECT id FROM range(10) WHERE id > ?", 6)
	if err != nil {
		return err
	}
	defer result.Release()
	for result.Next() {
		fmt.Println(result.Record().Column(0).(*array.Int64).Int64Values())
	}
	return result.Err()
}

func ExampleDB_Query() {
	if err := printLargeIDs(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output: [7 8 9]
}

func TestManualsDataSourceName(t *testing.T) {
	t.Chdir(t.TempDir())
	db, err := driver.Open("warehouse?executors=4&memory=2GB&spark.sql.session.timeZone=UTC")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var zone string
	if _, err = db.ExecContext(t.Context(), "CREATE TABLE t AS SELECT current_timezone() AS zone"); err == nil {
		err = db.QueryRowContext(t.Context(), "SELECT zone FROM parquet.`warehouse/t`").Scan(&zone)
	}
	if zone != "UTC" || err != nil {
		t.Errorf("got %q, %v", zone, err)
	}
}

func TestManualShowsTheCodeOfThisFile(t *testing.T) {
	read := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return strings.ReplaceAll(string(text), "\t", "")
	}
	for _, block := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(read("docs/go-api.md"), -1) {
		if !strings.Contains(read("manual_test.go"), block[1]) {
			t.Errorf("no test runs\n%s", block[1])
		}
	}
}
