package warehouse

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	privatePattern = "joinsql-private-*"
	ownerLock      = "owner.lock"
)

// makePrivateFolder returns a new temporary folder and the lock that shows that it is in use.
func makePrivateFolder() (string, *flock.Flock, error) {
	removeAbandoned()
	root, err := os.MkdirTemp("", privatePattern)
	if err != nil {
		return "", nil, err
	}
	if root, err = filepath.Abs(root); err != nil {
		return "", nil, err
	}
	owner, err := takeLock(filepath.Join(root, ownerLock), true)
	if err != nil {
		return "", nil, errors.Join(err, os.RemoveAll(root))
	}
	return root, owner, nil
}

// removeAbandoned clears away, as far as it can, the private folders of processes that were killed.
func removeAbandoned() {
	const grace = time.Minute // for a new folder's owner to lock it
	paths, _ := filepath.Glob(filepath.Join(os.TempDir(), privatePattern, ownerLock))
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || time.Since(info.ModTime()) < grace {
			continue
		}
		lock := flock.New(path)
		if free, _ := lock.TryLock(); free {
			_ = lock.Unlock()
			_ = os.RemoveAll(filepath.Dir(path))
		}
	}
}
