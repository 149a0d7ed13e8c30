package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// dataset is a folder of generated tables, one file each.
type dataset struct {
	dir    string
	tables map[string]string // paths by name
}

// dataset returns the data of that name at the chosen scale. If it is missing, generate
// fills a folder that takes its place only when complete.
func (h *harness) dataset(name string, generate func(dir string, scale float64) error) (dataset, error) {
	d := dataset{filepath.Join(h.data, fmt.Sprintf("%s-%g", name, h.scale)), map[string]string{}}
	err := createOnce(d.dir, func(draft string) error {
		fmt.Fprintln(os.Stderr, "making", d.dir)
		if err := os.Mkdir(draft, 0o755); err != nil {
			return err
		}
		return generate(draft, h.scale)
	})
	if err != nil {
		return d, fmt.Errorf("making %s: %w", d.dir, err)
	}
	entries, err := os.ReadDir(d.dir)
	for _, entry := range entries {
		if table, _, _ := strings.Cut(entry.Name(), "."); table != "" {
			d.tables[table] = filepath.Join(d.dir, entry.Name())
		}
	}
	return d, err
}

// derived returns a dataset of one file, which DuckDB writes from a query in the format
// that the file's name implies.
func (h *harness) derived(name, file, query string) (dataset, error) {
	return h.dataset(name, func(dir string, _ float64) error {
		return execDuckDB("COPY (" + query + ") TO " + quote(filepath.Join(dir, file)))
	})
}

// bucketCount is the number of buckets of every bucketed table.
const bucketCount = 32

// bucketed returns a warehouse in which joinsql has bucketed and sorted each table on a column.
func (h *harness) bucketed(name string, tables map[string]string, column string) (string, error) {
	d, err := h.dataset(name, func(dir string, _ float64) error {
		for table, path := range tables {
			create := fmt.Sprintf("CREATE TABLE %s USING parquet CLUSTERED BY (%s) SORTED BY (%[2]s) INTO %d BUCKETS AS SELECT * FROM plain",
				table, column, bucketCount)
			ample := resources{executors: h.executors, timeout: h.timeout}
			if _, _, err := h.runJoinSQL(job{create, map[string]string{"plain": path}, dir}, ample); err != nil {
				return err
			}
		}
		return nil
	})
	return d.dir, err
}

// scaled returns a number of rows at the chosen scale.
func (h *harness) scaled(rows int) int { return max(1, int(float64(rows)*h.scale)) }

// only returns the named tables.
func (d dataset) only(names []string) map[string]string {
	tables := map[string]string{}
	for _, name := range names {
		if path, ok := d.tables[name]; ok {
			tables[name] = path
		}
	}
	return tables
}

// createOnce makes a file or folder, unless it exists, by having write create a draft and
// renaming that. An interrupted run therefore leaves nothing half made under path.
func createOnce(path string, write func(draft string) error) error {
	if exists(path) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	drafts, err := os.MkdirTemp(filepath.Dir(path), ".draft-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(drafts)
	draft := filepath.Join(drafts, filepath.Base(path))
	if err := write(draft); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil && !exists(path) { // another run may have been first
		return err
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
