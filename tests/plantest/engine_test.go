package plantest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/joinsql/joinsql"
	"github.com/joinsql/joinsql/planner/joinspec"
	"github.com/joinsql/joinsql/types"
)

// TestEngineKeepsResults takes the random queries through join planning and execution too.
func TestEngineKeepsResults(t *testing.T) {
	db, err := joinsql.Open(joinsql.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	conn := db.Conn()
	defer conn.Close()
	for seed := range *queries {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}
		sql := g.query(nil, 1+int(seed%2))
		q, err := Bind(sql)
		if err != nil {
			t.Fatalf("%s: %v", sql, err)
		}
		in := &interpreter{env: q.Context.Env, tables: g.tables()}
		want, err := in.result(q.Root, q.Output)
		if err != nil {
			t.Fatalf("%s: %v", sql, err)
		}
		strategy := joinspec.Strategies[max(g.IntN(2*len(joinspec.Strategies))-len(joinspec.Strategies), 0)]
		setup := fmt.Sprintf("%sSET joinsql.join.strategy=%s; SET joinsql.optimizer.rules=%t;", createTables(in.tables), strategy.Setting, g.IntN(8) > 0)
		if got, err := engineResult(t, conn, setup, sql); err != nil || !slices.Equal(got, want) {
			t.Errorf("seed %d: %s\n%s\ngot %q (%v)\nwant %q", seed, setup, sql, got, err, want)
		}
	}
}

func createTables(tables map[string][][]types.Value) (script string) {
	for name, rows := range tables {
		var tuples []string
		for _, values := range rows {
			tuples = append(tuples, fmt.Sprintf("(%s, %s)", values[0], values[1]))
		}
		script += fmt.Sprintf("DROP TABLE IF EXISTS %[1]s; CREATE TABLE %[1]s (%s); INSERT INTO %[1]s VALUES %[3]s;\n", name, schemas[name], strings.Join(tuples, ", "))
	}
	return script
}

func engineResult(t *testing.T, conn *joinsql.Conn, setup, sql string) (lines []string, err error) {
	if _, err := conn.Exec(t.Context(), setup); err != nil {
		t.Fatal(err)
	}
	result, err := conn.Query(t.Context(), sql)
	if err != nil {
		return nil, err
	}
	defer result.Release()
	for result.Next() {
		record := result.Record()
		for i := range int(record.NumRows()) {
			line := ""
			for _, column := range record.Columns() {
				if column.IsNull(i) {
					line += "NULL "
				} else {
					line += column.ValueStr(i) + " "
				}
			}
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return lines, result.Err()
}
