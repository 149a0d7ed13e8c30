// Package warehouse keeps databases, tables and views in a folder that several
// processes may share, with no server.
//
// The catalog is a small JSON file for each database and relation. A table's
// folder says which files it has, as it does to Spark and Hive.
//
// Every change is a list of renames: of staged data and catalog files into
// place, and of retired ones out of it. The list is recorded before the first
// is made, and whoever finds such a record undoes it, so a change counts from
// the moment that its record is put away. The catalog lock is held exclusively
// for that time, and shared while a folder is listed.
//
// Retired files are kept while any statement is running. A reader that misses
// a file follows the recorded renames to it, and so sees one version of a table
// however long it takes.
package warehouse

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/gofrs/flock"

	"github.com/joinsql/joinsql/internal/scratch"
	"github.com/joinsql/joinsql/internal/sqlerr"
	"github.com/joinsql/joinsql/storage"
	"github.com/joinsql/joinsql/types"
)

// FormatVersion is the layout that this release writes. It opens no later one.
const FormatVersion = 1

// The catalog's folder, whose name no table can have, and what is in it.
const (
	metaFolder     = "_joinsql.catalog"
	formatFile     = "format"       // FormatVersion, as text
	clockFile      = "clock"        // a number that each change raises before it starts
	catalogLock    = "catalog.lock" // exclusive for a change, shared for a look
	usersLock      = "users.lock"   // shared by all running statements
	pendingFile    = "pending"      // the renames of a change that does not count yet
	databaseFolder = "databases"
	workFolder     = "work" // a folder for each transaction
)

// Damaged is the class of errors in the catalog's own files.
const Damaged sqlerr.Class = "INVALID_WAREHOUSE"

// Config says where a Warehouse is and how its tables are read.
type Config struct {
	// Root is an absolute path. If it is empty the warehouse is private, and gone when it is closed.
	Root string
	// Volatile skips the calls that make a change outlast a loss of power.
	Volatile  bool
	ParseType func(text string) (types.Type, error)
	Format    func(d *Definition, zone *types.Zone) (storage.Format, error)
}

// Warehouse is one process's handle on a warehouse. It is safe for concurrent use.
type Warehouse struct {
	config Config
	disk   disk

	mu      sync.Mutex // guards the rest, and is held while the catalog lock is
	root    string     // empty until a private warehouse is made
	exists  bool
	private *scratch.Folder // the root of a private warehouse
	pins    int
	pin     *flock.Flock
	untidy  bool  // there may be leftovers to clear
	clock   int64 // as of the entries
	entries map[Name]*entry
	runs    int              // the last storage.File.Run given out
	renames map[string]moves // those of committed transactions, by folder
}

// New returns a handle on a warehouse, without touching the disk.
func New(config Config) *Warehouse {
	return &Warehouse{
		config: config, disk: disk{volatile: config.Volatile || config.Root == ""},
		root: config.Root, untidy: true, clock: -1, entries: map[Name]*entry{},
	}
}

// Close removes a private warehouse. No Access may still be open.
func (w *Warehouse) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.private == nil {
		return nil
	}
	err := w.private.Remove()
	w.private, w.root, w.exists = nil, "", false
	return err
}

// Forget drops what is remembered of the catalog and of tables' files.
func (w *Warehouse) Forget() {
	w.mu.Lock()
	defer w.mu.Unlock()
	clear(w.entries)
}

func (w *Warehouse) meta(parts ...string) string {
	return filepath.Join(w.root, metaFolder, filepath.Join(parts...))
}

// open reports whether the warehouse has been made, and refuses one of a later format.
func (w *Warehouse) open() (bool, error) {
	if w.exists || w.root == "" {
		return w.exists, nil
	}
	text, err := os.ReadFile(w.meta(formatFile))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, readError(err)
	}
	version, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || version < 1 {
		return false, Damaged.New("%s does not hold a format version", w.meta(formatFile))
	}
	if version > FormatVersion {
		return false, sqlerr.Unsupported.New("the warehouse %s has format version %d, and this release reads up to %d", w.root, version, FormatVersion).
			WithHint("Use a later release of joinsql")
	}
	w.exists = true
	return true, nil
}

// create makes the warehouse if it has not been made.
func (w *Warehouse) create() error {
	if exists, err := w.open(); exists || err != nil {
		return err
	}
	if w.root == "" {
		var err error
		if w.private, err = scratch.New(); err != nil {
			return writeError(err)
		}
		w.root = w.private.Path()
	}
	if err := os.MkdirAll(w.meta(), folderMode); err != nil {
		return writeError(err)
	}
	unlock, err := w.lock(true)
	if err != nil {
		return err
	}
	defer unlock()
	if exists, err := w.open(); exists || err != nil {
		return err
	}
	staged := w.meta(formatFile + ".new")
	err = steps(
		func() error { return w.disk.writeFile(staged, fmt.Appendln(nil, FormatVersion)) },
		func() error { return w.disk.sync(staged) },
		func() error { return w.disk.rename(staged, w.meta(formatFile)) },
		func() error { return w.disk.sync(w.meta(), w.root, filepath.Dir(w.root)) },
	)
	w.exists = err == nil
	return writeError(err)
}

// steps calls functions in turn until one fails.
func steps(list ...func() error) error {
	for _, step := range list {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// lock takes the catalog lock.
func (w *Warehouse) lock(exclusive bool) (unlock func(), err error) {
	lock, err := takeLock(w.meta(catalogLock), exclusive)
	return func() { _ = lock.Unlock() }, err // closing the file unlocks it in any case
}

// takeLock waits for a lock. A reader goes without one where it cannot make the file, as on a read-only disk.
func takeLock(path string, exclusive bool) (*flock.Flock, error) {
	lock := flock.New(path, flock.SetPermissions(fileMode))
	if exclusive {
		return lock, writeError(lock.Lock())
	}
	if err := lock.RLock(); !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.EROFS) {
		return lock, readError(err)
	}
	return lock, nil
}

// readClock returns 0 if no change has been started.
func (w *Warehouse) readClock() int64 {
	text, _ := os.ReadFile(w.meta(clockFile))
	clock, _ := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
	return clock
}

// locked calls f under the catalog lock, once any broken change has been undone
// and what other processes have changed has been forgotten.
func (w *Warehouse) locked(exclusive bool, f func() error) error {
	unlock, err := w.lock(exclusive)
	if err != nil {
		return err
	}
	defer unlock()
	if present(w.meta(pendingFile)) {
		if !exclusive {
			unlock()
			return w.locked(true, f)
		}
		if err := w.undoPending(); err != nil {
			return err
		}
	}
	if clock := w.readClock(); clock != w.clock {
		w.clock, w.untidy = clock, true
		for _, e := range w.entries {
			e.stale = true
		}
	}
	return f()
}

func readError(err error) error { return wrap(err, sqlerr.FailedReadFile, "cannot read the warehouse") }

func writeError(err error) error { return wrap(err, sqlerr.FailedWriteFile, "cannot write") }

func wrap(err error, class sqlerr.Class, what string) error {
	if err == nil || sqlerr.ClassOf(err) != "" {
		return err
	}
	return class.New("%s: %w", what, err)
}
