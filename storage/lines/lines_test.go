package lines

import (
	"strings"
	"testing"

	"github.com/joinsql/joinsql/storage/internal/formattest"
	"github.com/joinsql/joinsql/types"
)

func table(options ...string) formattest.Table {
	return formattest.Table{Format: New, Options: formattest.Options(options...)}
}

const (
	read    = "value:string\né\n\nb"
	bzipped = "\x42\x5a\x68\x31\x31\x41\x59\x26\x53\x59\x3d\xbf\x85\xaa\x00\x00\x02\xc1\x14\x00\x10\x10\x00\x00\x20\x08\x00\x20\x00\x21\x99\x03\x34\xd1\x13\x1c\x5d\xc9\x14\xe1\x42\x40\xf6\xfe\x16\xa8"
)

func compressed(t testing.TB, codec string) string {
	stored := table("compression", codec)
	stored.Columns = formattest.Fields(types.String)
	file, err := stored.Write(NewEncoder, formattest.Strings("é"), formattest.Strings(""), formattest.Strings("b"))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestCompression(t *testing.T) {
	for name, file := range map[string]string{"gzip": compressed(t, "gzip"), "zstd": compressed(t, "zstd"), "bzip2": bzipped} {
		table().Read(t, "t", file).Expect(t, name, read)
		table().Read(t, "t", file[:len(file)-3]).Expect(t, name, "!damaged or cut short")
	}
	table().Read(t, "t.gz", "é\n\nb").Expect(t, "unpacked", read)
	table().Read(t, "t.snappy", "x").Expect(t, "refused", "!compressed with Snappy")
}

func TestEncodings(t *testing.T) {
	table().Read(t, "t", "\xff\xfe\xe9\x00\n\x00\n\x00b\x00").Expect(t, "UTF-16", read)
	table("encoding", "cp1252").Read(t, "t", "\xe9\r\rb").Expect(t, "named", read)
	table().Read(t, "t", "a\r\nb\r\n\xe9").Expect(t, "unnamed", "!line 3: byte 0xE9 is not valid UTF-8")
	table("encoding", "Shift_JIS").Read(t, "t", "a\n\x81\x20").Expect(t, "invalid", "!line 2")
	table("encoding", "runes").Read(t, "t", "a").Expect(t, "unknown", "!the name of an encoding")
}

func TestLongLines(t *testing.T) {
	long := strings.Repeat("€", 400_000)
	file := strings.Repeat(long+"\r\nx\r\n", 3)
	table().Read(t, "t", file).Expect(t, "whole", "value:string"+strings.Repeat("\n"+long+"\nx", 3))
	table().Read(t, "t", file+long[:4]).Expect(t, "cut", "!line 7")
}

func FuzzRead(f *testing.F) {
	for _, file := range []string{"a\r\n\n", "\xfe\xff\x00a", bzipped, compressed(f, "gzip"), compressed(f, "zstd")} {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file string) { table().Read(t, "t", file) })
}
