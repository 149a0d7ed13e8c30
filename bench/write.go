package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/joinsql/joinsql/bench/answer"
)

// writes copies tables to Parquet, with each engine's default settings.
var writes = study{name: "write", mean: true, groups: [][]trial{
	writeTrials(tpch.source, "lineitem"),
	writeTrials(logjoin.source, "clicks"),
	writeTrials(logjoin.source, "users"),
}}

// fingerprint is DuckDB's digest of a table's rows, whatever their order.
const fingerprint = "SELECT count(*), sum(hash(t)) FROM %s t"

func writeTrials(from source, table string) []trial {
	writing := func(engine string, run func(h *harness, j job, target string) (usage, error)) trial {
		return trial{dashed(table, engine), func(h *harness) (attempt, error) {
			j, key, err := h.checked(from, fmt.Sprintf(fingerprint, table))
			return h.writing("written", key, func(target string) (usage, error) { return run(h, j, target) }), err
		}}
	}
	return []trial{
		writing("joinsql", func(h *harness, j job, target string) (usage, error) {
			j.sql = fmt.Sprintf("INSERT OVERWRITE DIRECTORY %q USING parquet SELECT * FROM %s", target, table)
			_, used, err := h.runJoinSQL(j, h.resources)
			return used, err
		}),
		writing("duckdb", func(h *harness, j job, target string) (usage, error) {
			if err := os.Mkdir(target, 0o755); err != nil {
				return usage{}, err
			}
			j.sql = fmt.Sprintf("COPY (FROM %s) TO %s", table, quote(filepath.Join(target, "all.parquet")))
			return h.runDuckDB(j, h.resources)
		}),
	}
}

// writing is the attempt of a run that writes a file or folder of some name. DuckDB reads the
// first one back, and its fingerprint must be that of key.
func (h *harness) writing(name string, key answer.Key, run func(target string) (usage, error)) attempt {
	target, verified := filepath.Join(h.scratch, name), false
	return func() (usage, string, error) {
		defer os.RemoveAll(target)
		used, err := run(target)
		if err == nil && !verified {
			verified, err = true, checkFingerprint(target, key)
		}
		if err != nil {
			return used, "", err
		}
		size, err := bytesUnder(target)
		return used, fmt.Sprintf("%.0f MB written", float64(size)/1e6), err
	}
}

func checkFingerprint(path string, key answer.Key) error {
	db, err := openDuckDB("", "")
	if err != nil {
		return err
	}
	defer db.Close()
	_, rows, err := db.query(fmt.Sprintf(fingerprint, duckDBSource(path)))
	if err == nil {
		err = key.Check(rows)
	}
	if err != nil {
		return fmt.Errorf("reading back what was written: %w", err)
	}
	return nil
}

func bytesUnder(path string) (size int64, err error) {
	err = filepath.Walk(path, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			size += info.Size()
		}
		return err
	})
	return size, err
}
