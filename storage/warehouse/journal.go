package warehouse

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// The kinds of step.
const (
	moveStep   = "move"
	makeStep   = "mkdir"
	removeStep = "rmdir" // only if the folder is empty
)

// step is one call of a change. A move takes a file or folder from one path to
// another, where there is nothing. The others act on to. A mkdir in place of a
// retired folder has in from where that was moved to.
type step struct{ kind, from, to string }

// within returns path relative to a folder, if it lies there.
func within(folder, path string) (string, bool) {
	relative, err := filepath.Rel(folder, path)
	return relative, err == nil && filepath.IsLocal(relative)
}

// encode gives a line to each step. Paths within the warehouse are relative, so that it can be moved.
func (w *Warehouse) encode(list []step) (text []byte) {
	portable := func(path string) string {
		if relative, ok := within(w.root, path); ok {
			return filepath.ToSlash(relative)
		}
		return path
	}
	for _, s := range list {
		text = fmt.Appendf(text, "%s %q %q\n", s.kind, portable(s.from), portable(s.to))
	}
	return text
}

func (w *Warehouse) readSteps(path string) (list []step, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	absolute := func(path string) string {
		if path == "" || filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(w.root, path)
	}
	for lines := strings.NewReader(string(text)); ; {
		var s step
		if _, err := fmt.Fscanf(lines, "%s %q %q\n", &s.kind, &s.from, &s.to); errors.Is(err, io.EOF) && s.kind == "" {
			return list, nil
		} else if err != nil {
			return nil, Damaged.New("line %d of %s is not a step of a change", len(list)+1, path)
		}
		list = append(list, step{s.kind, absolute(s.from), absolute(s.to)})
	}
}

// commit makes all of the steps or none, under the exclusive lock. staged is the
// files that they bring in, and work the folder of their transaction.
func (w *Warehouse) commit(list []step, staged []string, work string) error {
	draft, pending := filepath.Join(work, pendingFile), w.meta(pendingFile)
	clock := max(w.clock+1, time.Now().UnixNano())
	err := steps(
		func() error { return w.disk.writeFile(draft, w.encode(list)) },
		func() error { return w.disk.sync(append(staged, draft, filepath.Dir(work))...) },
		func() error { return w.disk.put(w.meta(clockFile), fmt.Appendf(nil, "%020d\n", clock), 0) },
		func() error { return w.disk.rename(draft, pending) },
		func() error { return w.disk.sync(w.meta()) },
		func() error { return w.apply(list) },
		func() error { return w.disk.sync(touchedFolders(list)...) },
		func() error { return w.disk.rename(pending, filepath.Join(work, committedFile)) },
	)
	if err == nil {
		if err = w.disk.sync(w.meta()); err == nil {
			w.clock = clock
			return nil
		}
		if w.disk.rename(filepath.Join(work, committedFile), pending) != nil {
			return writeError(fmt.Errorf("the change was made, but may not outlast a loss of power: %w", err))
		}
	}
	if present(pending) {
		_ = w.undoPending() // if it fails too, the next to take the lock tries again
	}
	return writeError(err)
}

func (w *Warehouse) apply(list []step) (err error) {
	for _, s := range list {
		switch s.kind {
		case moveStep:
			err = w.disk.rename(s.from, s.to)
		case makeStep:
			err = w.disk.makeFolder(s.to)
		case removeStep:
			err = w.disk.removeIfEmpty(s.to)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// undoPending takes back as much of the pending change as was made. It may be interrupted and repeated.
func (w *Warehouse) undoPending() error {
	list, err := w.readSteps(w.meta(pendingFile))
	for i := len(list) - 1; i >= 0 && err == nil; i-- {
		switch s := list[i]; {
		case s.kind == moveStep && present(s.to) && !present(s.from):
			err = w.disk.rename(s.to, s.from)
		case s.kind == makeStep && (s.from == "" || present(s.from)):
			err = w.disk.removeIfEmpty(s.to)
		case s.kind == removeStep:
			err = w.disk.makeFolder(s.to)
		}
	}
	if err == nil {
		// The change may have failed on a path that cannot be made or opened. It has then left nothing to sync there.
		folders := slices.DeleteFunc(touchedFolders(list), func(path string) bool { return !isOpenableFolder(path) })
		err = steps(
			func() error { return w.disk.sync(folders...) },
			func() error { return w.disk.removeAll(w.meta(pendingFile)) },
			func() error { return w.disk.sync(w.meta()) },
		)
	}
	w.untidy = true
	return wrap(err, Damaged, "cannot undo a change that was interrupted")
}

func touchedFolders(list []step) (folders []string) {
	for _, s := range list {
		if folders = append(folders, filepath.Dir(s.to)); s.kind == moveStep {
			folders = append(folders, filepath.Dir(s.from))
		}
	}
	return folders
}

// moves is where a committed transaction moved things to, by where they were.
type moves map[string]string

// destination returns where the file at path went, by itself or with a folder.
func (m moves) destination(path string) (string, bool) {
	for from := path; from != filepath.Dir(from); from = filepath.Dir(from) {
		if to, ok := m[from]; ok {
			return to + path[len(from):], true
		}
	}
	return "", false
}

// follow is storage.File's Follow. It holds the lock, so that nothing moves while it looks.
func (w *Warehouse) follow(path string, try func(string) bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	_ = w.locked(false, func() error { // on failure the caller reports the file as missing
		if err := w.loadRenames(); err != nil {
			return err
		}
		places := []string{path}
		for i := 0; i < len(places) && !try(places[i]); i++ {
			for _, m := range w.renames {
				if to, ok := m.destination(places[i]); ok && !slices.Contains(places, to) {
					places = append(places, to)
				}
			}
		}
		return nil
	})
}

func (w *Warehouse) loadRenames() error {
	folders, err := os.ReadDir(w.meta(workFolder))
	if w.renames == nil {
		w.renames = map[string]moves{}
	}
	for _, folder := range folders {
		if w.renames[folder.Name()] != nil {
			continue
		}
		list, err := w.readSteps(w.meta(workFolder, folder.Name(), committedFile))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		m := moves{}
		for _, s := range list {
			if s.kind == moveStep {
				m[s.from] = s.to
			}
		}
		w.renames[folder.Name()] = m
	}
	return err
}
