package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// The TPC suites take their generators and query texts from DuckDB.
var (
	tpch  = tpcSuite("tpch", "dbgen")
	tpcds = tpcSuite("tpcds", "dsdgen")
)

func tpcSuite(name, generator string) suite {
	return suite{
		name:    name,
		data:    generatedBy(name, func(dir string, scale float64) error { return generateTPC(generator, dir, scale) }),
		queries: func() ([]query, error) { return tpcQueries(name) },
	}
}

// generateTPC stages the tables in a database file, so that large scales need little memory.
func generateTPC(generator, dir string, scale float64) error {
	staging := filepath.Join(dir, ".staging")
	if err := os.Mkdir(staging, 0o755); err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	db, err := openDuckDB(filepath.Join(staging, "tpc.duckdb"), fmt.Sprintf("CALL %s(sf = %g)", generator, scale))
	if err != nil {
		return err
	}
	defer db.Close()
	_, tables, err := db.query("SHOW TABLES")
	if err != nil {
		return err
	}
	for _, table := range tables {
		name := table[0].Text
		if _, err := db.Exec("COPY " + name + " TO " + quote(filepath.Join(dir, name+".parquet"))); err != nil {
			return err
		}
	}
	return nil
}

// sparkRounding rewrites the two TPC-DS expressions whose result shows that DuckDB divides
// decimals in binary, so that the answer key holds Spark's result.
var sparkRounding = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	// Query 66: Spark rounds each quotient to six places before it sums them.
	{regexp.MustCompile(`sum\((\w+/w_warehouse_sq_ft)\)`), `sum(round($1, 6))`},
	// Query 78: Spark rounds an exact half up, where 23 / 40 in binary falls just short of one.
	{regexp.MustCompile(`round\(\((ss_qty)\*1\.00\)/(\(\S+\)),2\)`), `((200 * $1 + $2) // (2 * $2))::BIGINT * 0.01`},
}

func tpcQueries(name string) ([]query, error) {
	db, err := openDuckDB("", "")
	if err != nil {
		return nil, err
	}
	defer db.Close()
	_, rows, err := db.query("SELECT printf('q%02d', query_nr), query FROM " + name + "_queries() ORDER BY query_nr")
	var queries []query
	for _, row := range rows {
		text := strings.TrimSpace(row[1].Text)
		key := text
		for _, rewrite := range sparkRounding {
			key = rewrite.pattern.ReplaceAllString(key, rewrite.replacement)
		}
		queries = append(queries, query{
			name:    row[0].Text,
			joinsql: strings.ReplaceAll(text, `"`, "`"), // in Spark, double quotes make a string
			duckdb:  text,
			key:     key,
		})
	}
	return queries, err
}
