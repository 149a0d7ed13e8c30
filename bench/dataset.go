package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// dataset is a folder of generated tables, one file each.
type dataset struct {
	dir       string
	tables    map[string]string // paths by name
	warehouse string            // where joinsql made some of them, if it did
}

func (h *harness) folder(name string) string {
	return filepath.Join(h.data, fmt.Sprintf("%s-%g", name, h.scale))
}

// dataset returns the data of that name at the chosen scale. If it is missing, generate
// fills a folder that takes its place only when complete.
func (h *harness) dataset(name string, generate func(dir string, scale float64) error) (dataset, error) {
	d := dataset{dir: h.folder(name), tables: map[string]string{}}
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

// scaled returns a number of rows at the chosen scale.
func (h *harness) scaled(rows int) int { return max(1, int(float64(rows)*h.scale)) }

// job returns a query on the named tables as joinsql runs it: those of a warehouse are not
// named as files, which would hide their buckets.
func (d dataset) job(sql string, names []string) job {
	j := job{sql: sql, tables: d.only(names)}
	for name, path := range j.tables {
		if filepath.Dir(path) == d.warehouse {
			j.warehouse = d.warehouse
			delete(j.tables, name)
		}
	}
	return j
}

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
