package joinsql_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/joinsql/joinsql"
)

func Example() {
	ctx := context.Background()
	db, err := joinsql.Open(joinsql.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()

	result, err := db.Query(ctx, `
		SELECT /*+ MAPJOIN(b) */ a.id FROM range(1000) a JOIN range(10) b ON a.id = b.id
		WHERE a.id > ? ORDER BY a.id`, 6)
	if err != nil {
		log.Fatal(err)
	}
	defer result.Release()
	for result.Next() {
		for _, id := range result.Record().Column(0).(*array.Int64).Int64Values() {
			fmt.Println(id)
		}
	}
	if err := result.Err(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 7
	// 8
	// 9
}

func ExampleDB_RegisterArrow() {
	ctx := context.Background()
	db, err := joinsql.Open(joinsql.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()

	schema := arrow.NewSchema([]arrow.Field{{Name: "page", Type: arrow.BinaryTypes.String}}, nil)
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[{"page": "/"}, {"page": "/cart"}]`))
	if err != nil {
		log.Fatal(err)
	}
	records, err := array.NewRecordReader(schema, []arrow.Record{record})
	if err != nil {
		log.Fatal(err)
	}
	defer records.Release()
	if err := db.RegisterArrow(ctx, "hits", records); err != nil {
		log.Fatal(err)
	}

	result, err := db.Query(ctx, "SELECT max(page) FROM hits")
	if err != nil {
		log.Fatal(err)
	}
	defer result.Release()
	for result.Next() {
		fmt.Println(result.Record().Column(0).(*array.StringView).Value(0))
	}
	// Output: /cart
}

func ExampleError() {
	db, err := joinsql.Open(joinsql.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()

	_, err = db.Exec(context.Background(), "SET a=1;\nSELECT ids FROM range(3)")
	if e, ok := errors.AsType[*joinsql.Error](err); ok {
		fmt.Println(e.Class, e.Line, e.Column, e.Hint)
	}
	// Output: UNRESOLVED_COLUMN.WITH_SUGGESTION 2 8 Did you mean `id`?
}
