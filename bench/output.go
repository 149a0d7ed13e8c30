package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/joinsql/joinsql/bench/answer"
)

const (
	// manyRows is half of the log. The clients scan these columns, in this order.
	manyRows = "SELECT user_id, bytes, action, user_key, ts FROM clicks WHERE bytes % 2 = 0"

	smallTables = `CREATE TABLE a AS SELECT id, id % 10 AS k FROM range(1000) t(id);
CREATE TABLE b AS SELECT id FROM range(10) t(id)`
	smallQuery   = "SELECT count(*), max(a.id * b.id) FROM a JOIN b ON a.k = b.id WHERE a.id < 100"
	smallRepeats = 500
)

// outputs measures the ways in and out of each engine: large results, small queries and start-up.
var outputs = study{name: "output", groups: [][]trial{
	{csvTrial("joinsql", joinSQLToCSV), csvTrial("duckdb", duckDBToCSV)},
	{fetchTrial("arrow", "joinsql"), fetchTrial("arrow", "duckdb")},
	{fetchTrial("sql", "joinsql"), fetchTrial("sql", "duckdb")},
	{smallTrial("joinsql"), smallTrial("duckdb")},
	{{"start-joinsql", startJoinSQL}, {"start-duckdb", startDuckDB}},
}}

func csvTrial(engine string, run func(h *harness, j job, target string) (usage, error)) trial {
	return trial{dashed("csv", engine), func(h *harness) (attempt, error) {
		j, key, err := h.checked(logjoin.source, fmt.Sprintf(fingerprint, "("+manyRows+")"))
		j.sql = manyRows
		return h.writing("result.csv", key, func(target string) (usage, error) { return run(h, j, target) }), err
	}}
}

func joinSQLToCSV(h *harness, j job, target string) (usage, error) {
	argv, err := h.joinSQLCommand(j, h.resources)
	if err != nil {
		return usage{}, err
	}
	file, err := os.Create(target)
	if err != nil {
		return usage{}, err
	}
	used, err := h.measureInto(file, argv, h.timeout)
	return used, errors.Join(err, file.Close())
}

func duckDBToCSV(h *harness, j job, target string) (usage, error) {
	j.sql = "COPY (" + j.sql + ") TO " + quote(target)
	return h.runDuckDB(j, h.resources)
}

// fetchTrial reads the large result into a Go program, through Arrow or database/sql.
func fetchTrial(api, engine string) trial {
	return trial{dashed(api, engine), func(h *harness) (attempt, error) {
		j, key, err := h.checked(logjoin.source, "SELECT count(*), sum(bytes) FROM ("+manyRows+")")
		if err != nil {
			return nil, err
		}
		setup := "CREATE TEMPORARY VIEW clicks AS SELECT * FROM parquet.`" + j.tables["clicks"] + "`"
		if engine == "duckdb" {
			setup = h.duckDBSetup(j.tables, h.executors)
		}
		return h.client(engine, key, api, setup, manyRows)
	}}
}

// smallTrial repeats a small join in one open database. Its mean includes the start of the process.
func smallTrial(engine string) trial {
	return trial{dashed("small", engine), func(h *harness) (attempt, error) {
		db, err := openDuckDB("", smallTables)
		if err != nil {
			return nil, err
		}
		defer db.Close()
		want, err := db.expect(smallQuery)
		if err != nil {
			return nil, err
		}
		run, err := h.client(engine, want.Key, "repeat", smallTables, smallQuery, strconv.Itoa(smallRepeats))
		return func() (usage, string, error) {
			used, _, err := run()
			return used, fmt.Sprintf("%.3f ms for each of %d queries", used.wall.Seconds()*1000/smallRepeats, smallRepeats), err
		}, err
	}}
}

// client is the attempt of an engine's program in the client folder.
func (h *harness) client(engine string, key answer.Key, args ...string) (attempt, error) {
	cgo := "CGO_ENABLED=0"
	if engine == "duckdb" {
		cgo = "CGO_ENABLED=1"
	}
	program, err := h.buildWith("./client/"+engine+"-client", cgo, "-tags", "duckdb_arrow")
	return func() (usage, string, error) {
		printed, used, err := h.measure(append([]string{program, strconv.Itoa(h.executors)}, args...), h.timeout)
		if err == nil {
			err = checkCSV(printed, key)
		}
		return used, "", err
	}, err
}

func startJoinSQL(h *harness) (attempt, error) {
	one := answer.Key{Kinds: []answer.Kind{answer.Exact}, Rows: 1, Ties: [][]answer.Row{{{{Text: "1"}}}}}
	return h.noting("select 1", job{sql: "select 1"}, h.resources, one), nil
}

func startDuckDB(h *harness) (attempt, error) {
	return func() (usage, string, error) {
		used, err := h.runDuckDB(job{sql: "select 1"}, h.resources)
		return used, "select 1", err
	}, nil
}
