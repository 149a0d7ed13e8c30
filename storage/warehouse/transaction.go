package warehouse

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/google/uuid"
)

// Files in a transaction's folder. Staged and retired ones have numbers for names.
const (
	committedFile = "committed" // its steps, once they count
	areasFile     = "areas"     // the folders that it has made outside the warehouse, a line each
)

// areaPrefix starts the name of such a folder, which Spark and Hive pass over.
const areaPrefix = "_joinsql-"

// Transaction is files that are staged out of sight, and one change that brings
// them in. It must be closed. Executors may stage files at the same time.
type Transaction struct {
	a    *Access
	id   string
	work string

	mu      sync.Mutex
	areas   map[string]string // by the folder that they serve
	count   int
	retired bool // it has moved something that a reader may still want
}

// Begin starts a transaction, and makes the warehouse if this is its first.
func (a *Access) Begin() (*Transaction, error) {
	w := a.w
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.create(); err != nil {
		return nil, err
	}
	if _, err := a.enter(); err != nil {
		return nil, err
	}
	id := newID()
	t := &Transaction{a: a, id: id, work: w.meta(workFolder, id), areas: map[string]string{}}
	if err := w.disk.makeFolder(t.work); err != nil {
		return nil, writeError(err)
	}
	return t, nil
}

// newID returns a UUID that sorts after those made earlier, so that files are listed in the order of their writing.
func newID() string { return uuid.Must(uuid.NewV7()).String() }

// Commit is a transaction that stages nothing.
func (a *Access) Commit(plan func(*Change) error) error {
	t, err := a.Begin()
	if err != nil {
		return err
	}
	defer t.Close()
	return t.Commit(plan)
}

// Commit makes the whole of a change or none of it. plan sees the latest catalog,
// which stays locked meanwhile, so it must use neither the Access nor any Table's files.
func (t *Transaction) Commit(plan func(*Change) error) error {
	w := t.a.w
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.locked(true, func() error {
		c := newChange(t)
		if err := plan(c); err != nil {
			return err
		}
		if err := c.finish(); err != nil || len(c.steps) == 0 {
			return err
		}
		if err := w.commit(c.steps, c.staged, t.work); err != nil {
			t.retired = true // an undoing that failed will need the folder
			return err
		}
		t.retired = c.disturbs
		for name, draft := range c.drafts {
			if draft.changed {
				w.remember(name, draft.definition)
				delete(t.a.tables, name)
			}
		}
		return nil
	})
}

// Close removes what the transaction staged and did not commit.
func (t *Transaction) Close() {
	w := t.a.w
	if t.retired || w.removeWork(t.work) != nil {
		w.tidyLater()
	}
}

// place returns a new path that is hidden from readers, and on the same file system as the given folder.
func (t *Transaction) place(folder string) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.areas[folder] == "" {
		area, err := t.makeArea(folder)
		if err != nil {
			return "", writeError(err)
		}
		t.areas[folder] = area
	}
	t.count++
	return filepath.Join(t.areas[folder], strconv.Itoa(t.count)), nil
}

func (t *Transaction) makeArea(folder string) (string, error) {
	w := t.a.w
	for !present(folder) && folder != filepath.Dir(folder) {
		folder = filepath.Dir(folder)
	}
	if _, inside := within(w.root, folder); inside {
		return t.work, nil
	}
	area, record := filepath.Join(folder, areaPrefix+t.id), filepath.Join(t.work, areasFile)
	return area, steps(
		func() error { return w.disk.put(record, []byte(strconv.Quote(area)+"\n"), os.O_APPEND) },
		func() error { return w.disk.sync(record, t.work) },
		func() error { return w.disk.makeFolder(area) },
		func() error { return w.disk.sync(folder) },
	)
}

// removeWork removes the folder of a transaction, and those that it made elsewhere.
func (w *Warehouse) removeWork(work string) error {
	text, err := os.ReadFile(filepath.Join(work, areasFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for line := range strings.Lines(string(text)) {
		area, _ := strconv.Unquote(strings.TrimSpace(line)) // a torn line is of a folder that was never made
		if filepath.Base(area) != areaPrefix+filepath.Base(work) {
			continue
		}
		if err := w.disk.removeAll(area); err != nil {
			return err
		}
	}
	return w.disk.removeAll(work)
}
