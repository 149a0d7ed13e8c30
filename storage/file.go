package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/joinsql/joinsql/internal/sqlerr"
	"github.com/joinsql/joinsql/types"
)

// File is one version of a regular file of a table. It remembers its Contents,
// so successive Tables of the same format and schema should share it.
type File struct {
	Path     string
	Size     int64
	Modified time.Time // zero if not known

	Partition []types.Value // one for each partition column, of its type
	Bucket    int
	Run       int

	mu       sync.Mutex
	contents Contents
}

// StatFile returns the File at path as it is now.
func StatFile(path string) (*File, error) {
	file := &File{Path: path}
	info, err := os.Stat(path)
	if err != nil {
		return nil, file.systemError(err)
	}
	file.Size, file.Modified = info.Size(), info.ModTime()
	return file, nil
}

// Open opens the file for reading, and fails if it has changed since it was listed.
func (f *File) Open() (*os.File, error) {
	// O_NONBLOCK means nothing to a regular file, and spares package os four system calls.
	handle, err := os.OpenFile(f.Path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, f.systemError(err)
	}
	info, err := handle.Stat()
	if err == nil && (info.Size() != f.Size || !f.Modified.IsZero() && !info.ModTime().Equal(f.Modified)) {
		err = errors.New("it changed while it was being read")
	}
	if err != nil {
		_ = handle.Close() // nothing was written
		return nil, f.systemError(err)
	}
	return handle, nil
}

// Errorf returns a failure to read the file. The message should name the place in it.
func (f *File) Errorf(format string, args ...any) *sqlerr.Error {
	return sqlerr.FailedReadFile.New("cannot read %s: %w", f.Path, fmt.Errorf(format, args...))
}

func (f *File) systemError(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return sqlerr.PathNotFound.New("path does not exist: %s", f.Path)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return f.Errorf("%w", err)
}

// describe returns the file's contents, opening it if no call has yet succeeded.
func (f *File) describe(ctx context.Context, format Format, declared []types.Field) (Contents, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.contents == nil {
		contents, err := format.Open(ctx, f, declared)
		if err != nil {
			return nil, err
		}
		f.contents = contents
	}
	return f.contents, nil
}

func (f *File) described() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.contents != nil
}

// ForEach calls visit for 0..n-1, one call at a time on each processor, and
// returns the error of the first that fails.
func ForEach(ctx context.Context, n int, visit func(i int) error) error {
	errs := make([]error, n)
	var next atomic.Int64
	var failed atomic.Bool
	guarded := func(i int) (err error) {
		defer sqlerr.Recover(&err)
		return visit(i)
	}
	work := func() {
		for !failed.Load() && ctx.Err() == nil {
			i := int(next.Add(1) - 1)
			if i >= n {
				return
			}
			if errs[i] = guarded(i); errs[i] != nil {
				failed.Store(true)
			}
		}
	}
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}
