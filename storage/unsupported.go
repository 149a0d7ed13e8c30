package storage

import (
	"errors"

	"github.com/joinsql/joinsql/internal/sqlerr"
)

// Unsupported is the error for a feature of a valid file that cannot be read here.
type Unsupported string

func (u Unsupported) Error() string { return string(u) + " is not supported" }

// Failure returns the user's error for a fault in the file, or for what is Unsupported in it.
func (f *File) Failure(err error) error {
	failed := f.Errorf("%w", err)
	if _, ok := errors.AsType[Unsupported](err); ok {
		failed.Class = sqlerr.Unsupported
	}
	return failed
}
