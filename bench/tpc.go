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
		name:     name,
		generate: func(dir string, scale float64) error { return generateTPC(generator, dir, scale) },
		queries:  func() ([]query, error) { return tpcQueries(name) },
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

// binaryRatio is the one expression, in TPC-DS query 78, on which the engines disagree:
// DuckDB rounds the quotient in binary, so that an exact half may go down, where Spark
// rounds a decimal half up. decimalRatio gets Spark's result from integers.
var binaryRatio = regexp.MustCompile(`round\(\((ss_qty)\*1\.00\)/(\(\S+\)),2\) ratio`)

const decimalRatio = `((200 * $1 + $2) // (2 * $2))::BIGINT * 0.01 ratio`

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
		queries = append(queries, query{
			name:    row[0].Text,
			joinsql: strings.ReplaceAll(text, `"`, "`"), // in Spark, double quotes make a string
			duckdb:  text,
			key:     binaryRatio.ReplaceAllString(text, decimalRatio),
		})
	}
	return queries, err
}
