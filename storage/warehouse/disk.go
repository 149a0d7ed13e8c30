package warehouse

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// Modes of what is created, before the umask.
const (
	folderMode = 0o777
	fileMode   = 0o666
)

// maxSyncs is how many files are synced at once, which lets the file system commit them together.
const maxSyncs = 16

// disk makes every call by which a transaction changes a file.
type disk struct{ volatile bool }

// fault lets tests fail any of those calls.
var fault = func() error { return nil }

func (d *disk) do(call func() error) error { return steps(fault, call) }

func (d *disk) rename(from, to string) error {
	return d.do(func() error { return os.Rename(from, to) })
}

func (d *disk) makeFolder(path string) error {
	return d.do(func() error { return os.MkdirAll(path, folderMode) })
}

// removeIfEmpty removes a folder. One that cannot be removed holds something, and rightly stays.
func (d *disk) removeIfEmpty(path string) error {
	return d.do(func() error {
		if info, err := os.Lstat(path); err == nil && info.IsDir() {
			_ = os.Remove(path)
		}
		return nil
	})
}

func (d *disk) removeAll(path string) error {
	return d.do(func() error { return os.RemoveAll(path) })
}

func (d *disk) writeFile(path string, content []byte) error { return d.put(path, content, os.O_TRUNC) }

// put writes to a file that is opened with an extra flag.
func (d *disk) put(path string, content []byte, flag int) error {
	file, err := d.open(path, flag)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

func (d *disk) open(path string, flag int) (*diskFile, error) {
	file := &diskFile{disk: d}
	return file, d.do(func() (err error) {
		file.handle, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, fileMode)
		return err
	})
}

type diskFile struct {
	disk   *disk
	handle *os.File
}

func (f *diskFile) Write(b []byte) (n int, err error) {
	err = f.disk.do(func() (err error) {
		n, err = f.handle.Write(b)
		return err
	})
	return n, err
}

func (f *diskFile) Close() error { return f.handle.Close() }

// sync makes files and folders outlast a loss of power. It passes over those that are gone.
func (d *disk) sync(paths ...string) error {
	return d.do(func() error {
		if d.volatile {
			return nil
		}
		var group errgroup.Group
		group.SetLimit(maxSyncs)
		for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
			group.Go(func() error { return syncPath(path) })
		}
		return group.Wait()
	})
}

func syncPath(path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() && runtime.GOOS == "windows" {
		return nil
	} else if err != nil {
		return err
	}
	flag := os.O_WRONLY
	if info.IsDir() {
		flag = os.O_RDONLY
	}
	file, err := os.OpenFile(path, flag, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

func isOpenableFolder(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return false
	}
	folder, err := os.Open(path)
	return err == nil && folder.Close() == nil
}

func present(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
