package main

import (
	"cmp"
	_ "embed"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	//go:embed logjoin-data.sql
	logjoinData string
	//go:embed logjoin-queries.sql
	logjoinQueries string
)

// logjoin joins a click log with reference tables of every size.
var logjoin = suite{
	name:    "logjoin",
	data:    generatedBy("logjoin", generateLogjoin),
	queries: func() ([]query, error) { return namedQueries(logjoinQueries), nil },
}

var copyTarget = regexp.MustCompile(`'\w+\.parquet'`)

func generateLogjoin(dir string, scale float64) error {
	script := copyTarget.ReplaceAllStringFunc(logjoinData, func(file string) string {
		return quote(filepath.Join(dir, strings.Trim(file, "'")))
	})
	return execDuckDB(fmt.Sprintf("SET VARIABLE scale = %g; SET VARIABLE seed = 1;\n%s", scale, script))
}

// namedQueries splits a script, meant for both engines, at its "-- name: NAME" lines.
// Where the dialects differ, DuckDB's text follows joinsql's after a line "-- duckdb:".
func namedQueries(script string) []query {
	var queries []query
	for _, part := range strings.Split(script, "-- name: ")[1:] {
		name, text, _ := strings.Cut(part, "\n")
		ours, theirs, _ := strings.Cut(text, "-- duckdb:")
		queries = append(queries, query{name: name, joinsql: strings.TrimSpace(ours), duckdb: strings.TrimSpace(cmp.Or(theirs, ours))})
	}
	return queries
}
