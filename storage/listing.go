package storage

import (
	"context"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/joinsql/joinsql/internal/sqlerr"
	"github.com/joinsql/joinsql/types"
)

// Folder is the data files that lie directly in one folder.
type Folder struct {
	Path string
	// Names and Values are those of the name=value folders that lead to it, unescaped.
	Names, Values []string
	Files         []*File // in order of name
}

// List returns the folders of a file, a folder or a glob, each before those
// within it. As Spark does, it passes over hidden names and enters only
// folders named name=value.
func List(pattern string) ([]Folder, error) {
	paths, err := Match(pattern)
	if err != nil {
		return nil, err
	}
	var folders []Folder
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, (&File{Path: path}).systemError(err)
		}
		switch {
		case info.IsDir():
			if folders, err = walk(folders, Folder{Path: filepath.Clean(path)}.below(pattern)); err != nil {
				return nil, err
			}
		case info.Mode().IsRegular():
			folder := Folder{Path: filepath.Dir(path), Files: []*File{fileOf(path, info)}}
			folders = append(folders, folder.below(pattern))
		default:
			return nil, (&File{Path: path}).Errorf("it is neither a regular file nor a folder")
		}
	}
	return folders, nil
}

// Match returns the path itself if something is there, and otherwise what it matches as a glob.
func Match(pattern string) ([]string, error) {
	_, err := os.Stat(pattern)
	if err == nil {
		return []string{pattern}, nil
	}
	paths, _ := filepath.Glob(pattern) // a malformed pattern matches nothing
	if paths = slices.DeleteFunc(paths, func(path string) bool { return Hidden(filepath.Base(path)) }); len(paths) == 0 {
		return nil, (&File{Path: pattern}).systemError(err)
	}
	return paths, nil
}

// below gives a folder that a glob matched the values of the name=value folders
// from the first wildcard on, so that t/dt=2024-*/ keeps its column.
func (f Folder) below(pattern string) Folder {
	wanted, parts := splitPath(filepath.Clean(pattern)), splitPath(f.Path)
	same := 0
	for same < min(len(wanted), len(parts)) && wanted[same] == parts[same] {
		same++
	}
	for _, part := range parts[same:] {
		f = f.enter(part)
	}
	return f
}

func splitPath(path string) []string { return strings.Split(path, string(filepath.Separator)) }

// enter adds the partition value in the name of a folder, if it has one.
func (f Folder) enter(name string) Folder {
	if column, value, ok := strings.Cut(name, "="); ok && column != "" {
		f.Names = append(slices.Clip(f.Names), unescapeName(column))
		f.Values = append(slices.Clip(f.Values), unescapeName(value))
	}
	return f
}

// Hidden reports whether a name is of something other than data.
func Hidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") && !strings.Contains(name, "=")
}

// IsPartitionName reports whether the name of a folder has the form name=value.
func IsPartitionName(name string) bool { return strings.IndexByte(name, '=') > 0 }

var transactionalPattern = regexp.MustCompile(`^(base|delta|delete_delta)_\d+`)

func walk(folders []Folder, folder Folder) ([]Folder, error) {
	entries, err := os.ReadDir(folder.Path)
	if err != nil {
		return nil, (&File{Path: folder.Path}).systemError(err)
	}
	at := len(folders)
	folders = append(folders, folder)
	for _, entry := range entries {
		name := entry.Name()
		if Hidden(name) {
			continue
		}
		path := filepath.Join(folder.Path, name)
		info, err := os.Stat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist) && entry.Type()&fs.ModeSymlink == 0: // it has just been removed
		case err != nil:
			return nil, (&File{Path: path}).systemError(err)
		case info.Mode().IsRegular() && !strings.HasSuffix(name, "._COPYING_"):
			folders[at].Files = append(folders[at].Files, fileOf(path, info))
		case info.IsDir() && IsPartitionName(name):
			inner := folder.enter(name)
			inner.Path = path
			if folders, err = walk(folders, inner); err != nil {
				return nil, err
			}
		case info.IsDir() && transactionalPattern.MatchString(name):
			return nil, sqlerr.Unsupported.New("%s is part of a Hive transactional table, which cannot be read", path)
		}
	}
	return folders, nil
}

func fileOf(path string, info fs.FileInfo) *File {
	return &File{Path: path, Size: info.Size(), Modified: info.ModTime()}
}

// Fingerprint tells this version of the file from others that go by the given name.
// The sum of some fingerprints identifies a set of files.
func (f *File) Fingerprint(name string) uint64 {
	text := binary.LittleEndian.AppendUint64([]byte(name), uint64(f.Size))
	return xxh3.Hash(binary.LittleEndian.AppendUint64(text, uint64(f.Modified.UnixNano())))
}

// FilesOf returns the files of some folders that are not empty.
func FilesOf(folders []Folder) (files []*File) {
	for _, folder := range folders {
		files = append(files, folder.Files...)
	}
	return slices.DeleteFunc(files, func(f *File) bool { return f.Size == 0 })
}

// OpenFolders returns the table of some folders, with its partitions discovered.
// If columns is nil they are taken from the files.
func OpenFolders(ctx context.Context, folders []Folder, format Format, columns []types.Field, zone *types.Zone) (*Table, error) {
	partitions, err := DiscoverPartitions(folders, columns)
	if err != nil {
		return nil, err
	}
	for _, folder := range folders {
		if len(folder.Files) == 0 {
			continue
		}
		values, err := folder.Partition(partitions, zone)
		if err != nil {
			return nil, err
		}
		for _, file := range folder.Files {
			file.Partition = values
		}
	}
	files := FilesOf(folders)
	if inferrer, ok := format.(Inferrer); ok && columns == nil && len(files) > 0 {
		if columns, format, err = inferrer.Infer(ctx, files); err != nil {
			return nil, err
		}
	}
	columns = slices.DeleteFunc(slices.Clone(columns), func(f types.Field) bool { return findField(partitions, f.Name, 0) != absent })
	return NewTable(ctx, Definition{Format: format, Files: files, Columns: columns, Partitions: partitions})
}
