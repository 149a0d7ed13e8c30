package warehouse

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/joinsql/joinsql/types"
)

// Access is one statement's use of a warehouse, for one goroutine. While it is
// open, the files of the tables that it has returned stay readable.
type Access struct {
	w      *Warehouse
	zone   *types.Zone
	pinned bool
	tables map[Name]*Table
}

// Access starts a statement that reads timestamps in the given zone. It must be closed.
func (w *Warehouse) Access(zone *types.Zone) *Access {
	return &Access{w: w, zone: zone, tables: map[Name]*Table{}}
}

// enter pins the warehouse, if it has been made. The caller holds w.mu.
func (a *Access) enter() (exists bool, err error) {
	w := a.w
	if exists, err = w.open(); !exists || a.pinned {
		return exists, err
	}
	if w.pins == 0 {
		if w.pin, err = takeLock(w.meta(usersLock), false); err != nil {
			return false, err
		}
	}
	w.pins++
	a.pinned = true
	return true, nil
}

// Close ends the statement. The last one to end clears away retired files and leftovers.
func (a *Access) Close() {
	for _, work := range a.leave() {
		if a.w.removeWork(work) != nil {
			a.w.tidyLater()
		}
	}
}

func (w *Warehouse) tidyLater() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.untidy = true
}

// leave unpins the warehouse, and returns the folders of transactions that nobody can need any more.
func (a *Access) leave() (garbage []string) {
	if !a.pinned {
		return nil
	}
	w := a.w
	w.mu.Lock()
	defer w.mu.Unlock()
	a.pinned = false
	if w.pins--; w.pins > 0 {
		return nil
	}
	_ = w.pin.Unlock() // closing the file unlocks it in any case
	if w.renames = nil; !w.untidy {
		return nil
	}
	alone := flock.New(w.meta(usersLock))
	if ok, _ := alone.TryLock(); !ok {
		return nil
	}
	defer func() { _ = alone.Unlock() }()
	_ = w.locked(false, func() error { // on failure nothing is removed
		folders, _ := os.ReadDir(w.meta(workFolder))
		for _, folder := range folders {
			garbage = append(garbage, w.meta(workFolder, folder.Name()))
		}
		w.untidy = false
		return nil
	})
	return garbage
}

// look calls f under the shared lock, unless the warehouse has not been made
// or no process has changed it and remembered returns true.
func (a *Access) look(remembered func() bool, f func() error) error {
	w := a.w
	w.mu.Lock()
	defer w.mu.Unlock()
	if exists, err := a.enter(); !exists {
		return err
	}
	if remembered != nil && remembered() && w.readClock() == w.clock {
		return nil
	}
	return w.locked(false, f)
}

// Definition returns the table or view of a name, or nil. The caller must not change it.
func (a *Access) Definition(name Name) (d *Definition, err error) {
	if table := a.tables[name]; table != nil {
		return table.Definition, nil
	}
	err = a.look(func() bool {
		e := a.w.entries[name]
		if e != nil {
			d = e.definition
		}
		return e != nil && !e.stale
	}, func() (err error) {
		d, err = a.w.definition(name)
		return err
	})
	return d, err
}

// Table returns the current version of a table, and from then on the same one.
// It returns nil if the name is not that of a table.
func (a *Access) Table(ctx context.Context, name Name) (*Table, error) {
	if table := a.tables[name]; table != nil {
		return table, nil
	}
	var table *Table
	err := a.look(func() bool {
		table = a.w.entries[name].current(a.zone)
		return table != nil
	}, func() (err error) {
		table, err = a.w.table(name, a.zone)
		return err
	})
	if table == nil || err != nil {
		return nil, err
	}
	a.tables[name] = table
	return table, table.open(ctx)
}

// Database returns the database of a name in lower case, or nil.
func (a *Access) Database(name string) (d *Database, err error) {
	if name == DefaultDatabase {
		return &Database{}, nil
	}
	err = a.look(nil, func() (err error) {
		d, err = a.w.database(name)
		return err
	})
	return d, err
}

// Databases returns the names of the databases, in order.
func (a *Access) Databases() ([]string, error) {
	names := []string{DefaultDatabase}
	err := a.look(nil, func() error {
		found, err := jsonFiles(a.w.meta(databaseFolder))
		names = append(names, found...)
		return err
	})
	slices.Sort(names)
	return names, err
}

// Names returns the names of a database's tables and views, in order.
func (a *Access) Names(database string) (names []string, err error) {
	if CheckName(database) != nil {
		return nil, nil
	}
	err = a.look(nil, func() (err error) {
		names, err = jsonFiles(a.w.meta(databaseFolder, database))
		return err
	})
	return names, err
}

// DatabaseFolder returns where the managed tables of a database go.
func (a *Access) DatabaseFolder(name string, d *Database) string {
	a.w.mu.Lock()
	defer a.w.mu.Unlock()
	return a.w.databaseFolder(name, d)
}

const jsonExtension = ".json"

func jsonFiles(folder string) (names []string, err error) {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), jsonExtension); ok && CheckName(name) == nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, readError(err)
}

// readJSON returns nil if there is no such file.
func readJSON[T any](path string) (*T, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, readError(err)
	}
	value := new(T)
	if err := json.Unmarshal(text, value); err != nil {
		return nil, Damaged.New("%s is damaged: %w", path, err)
	}
	return value, nil
}

func (w *Warehouse) databasePath(name string) string {
	return w.meta(databaseFolder, name+jsonExtension)
}

func (w *Warehouse) definitionPath(name Name) string {
	return w.meta(databaseFolder, name.Database, name.Table+jsonExtension)
}

func (w *Warehouse) database(name string) (*Database, error) {
	if name == DefaultDatabase {
		return &Database{}, nil
	}
	if CheckName(name) != nil {
		return nil, nil
	}
	return readJSON[Database](w.databasePath(name))
}

func (w *Warehouse) databaseFolder(name string, d *Database) string {
	switch {
	case d.Location != "":
		return d.Location
	case name == DefaultDatabase:
		return w.root
	}
	return filepath.Join(w.root, name+".db")
}

// definition returns the definition of a name or nil, under the lock.
func (w *Warehouse) definition(name Name) (*Definition, error) {
	e := w.entries[name]
	if e != nil && !e.stale {
		return e.definition, nil
	}
	if CheckName(name.Database) != nil || CheckName(name.Table) != nil {
		return nil, nil
	}
	d, err := readJSON[Definition](w.definitionPath(name))
	if d != nil {
		err = wrap(w.complete(d, name), Damaged, w.definitionPath(name)+" is damaged")
	}
	if err != nil {
		return nil, err
	}
	w.remember(name, d)
	return d, nil
}

// remember notes that a name has a new definition, or none.
func (w *Warehouse) remember(name Name, d *Definition) {
	if e := w.entries[name]; d == nil {
		delete(w.entries, name)
	} else if e == nil {
		w.entries[name] = &entry{definition: d}
	} else {
		e.definition, e.stale = d, false
	}
}
