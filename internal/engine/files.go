package engine

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/joinsql/joinsql/catalog"
	"github.com/joinsql/joinsql/internal/sqlerr"
	"github.com/joinsql/joinsql/storage"
	"github.com/joinsql/joinsql/storage/parquet"
)

// Attach registers a file, a folder or a glob as a table.
func (db *Database) Attach(ctx context.Context, name, path string) error {
	table, err := openFiles(ctx, path)
	if err != nil {
		return err
	}
	return db.Register(name, table)
}

func openFiles(ctx context.Context, pattern string) (catalog.Table, error) {
	paths := []string{pattern}
	if info, err := os.Stat(pattern); err != nil {
		paths, _ = filepath.Glob(pattern) // a malformed pattern matches nothing
	} else if info.IsDir() {
		paths, _ = filepath.Glob(filepath.Join(pattern, "*"))
	}
	var files []*storage.File
	for _, path := range paths {
		if path != pattern && strings.ContainsAny(filepath.Base(path)[:1], "._") {
			continue
		}
		file, err := storage.StatFile(path)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	if len(files) == 0 {
		return nil, sqlerr.PathNotFound.New("there is no file at %s", pattern)
	}
	return storage.NewTable(ctx, storage.Definition{Format: parquet.Format{}, Files: files})
}
