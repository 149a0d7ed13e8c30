package rows

import (
	"hash/crc32"
	"os"
	"sync"

	"github.com/joinsql/joinsql/exec/pipeline"
	"github.com/joinsql/joinsql/internal/sqlerr"
)

const spillFailed sqlerr.Class = "SPILL_FAILED"

// spillFile is a private temporary file. It is unlinked as soon as it is
// open, so that not even kill -9 leaves it behind.
type spillFile struct {
	file  *os.File
	size  int64
	close func()
}

func newSpillFile(q *pipeline.Query) (*spillFile, error) {
	file, err := os.CreateTemp(q.SpillDir, "joinsql-spill-")
	if err != nil {
		return nil, writeError(err)
	}
	unlinked := os.Remove(file.Name()) == nil // Windows refuses while the file is open
	f := &spillFile{file: file, close: sync.OnceFunc(func() {
		_ = file.Close() // nothing in it is needed any more
		if !unlinked {
			_ = os.Remove(file.Name())
		}
	})}
	q.OnClose(f.close)
	return f, nil
}

func writeError(err error) error {
	return spillFailed.New("the query needs more than its memory, and cannot spill to disk: %w", err).
		WithHint("Free some space, set joinsql.spill.dir, or raise --memory")
}

func (f *spillFile) write(c *Chunk) error {
	if _, err := f.file.WriteAt(c.data, f.size); err != nil {
		return writeError(err)
	}
	c.file, c.offset, c.checksum = f, f.size, crc32.ChecksumIEEE(c.data)
	f.size += int64(c.Size)
	return nil
}

func (f *spillFile) read(c *Chunk, data []byte) error {
	if _, err := f.file.ReadAt(data, c.offset); err != nil {
		return spillFailed.New("cannot read spilled rows back: %w", err)
	}
	if crc32.ChecksumIEEE(data) != c.checksum {
		return spillFailed.New("spilled rows were damaged on disk, at byte %d of %s", c.offset, f.file.Name())
	}
	return nil
}
