package hivetext

import (
	"slices"
	"strings"
	"testing"

	"github.com/joinsql/joinsql/storage/internal/formattest"
	"github.com/joinsql/joinsql/types"
)

func table(columns []types.Field, options ...string) formattest.Table {
	return formattest.Table{Format: New, Columns: columns, Options: formattest.Options(options...)}
}

var nested = formattest.Fields(types.Map(types.Int, types.Array(types.String)), types.Struct(formattest.Fields(types.Binary, types.Date)...))

func TestRead(t *testing.T) {
	flat := formattest.Fields(types.Int, types.Boolean, types.String)
	const schema = "a:int,b:boolean,c:string\n"
	table(flat, "field.delim", ",").Read(t, "t", "6.7,TRUE,\"x\",extra\r\n 5 ,1,\n\n\\N,false\n").
		Expect(t, "lenient", schema+"6|true|\"x\"\nNULL|NULL|\nNULL|NULL|NULL\nNULL|false|NULL")
	table(flat, "field.delim", "9", "escape.delim", `\`, "serialization.null.format", "", "skip.header.line.count", "1").
		Read(t, "t", "a\tb\tc\n1\t\tx\\\ty\\\\\n2\ttrue\t").Expect(t, "options", schema+"1|NULL|x\ty\\\n2|true|NULL")
	table(flat, "field.delim", " ", "serialization.last.column.takes.rest", "true").Read(t, "t", "1 true x y").Expect(t, "rest", schema+"1|true|x y")
	table(flat, "field.delim", ",", "mode", "failfast").Read(t, "t", "1,true,x\nq,true,x").Expect(t, "strict", "!line 2")
	table(nil).Read(t, "t", "1\x01\\N\n2\x01\x01x").Expect(t, "inferred", "_c0:string,_c1:string,_c2:string\n1|NULL|NULL\n2||x")
	table(nested).Read(t, "t", "1\x03x\x04y\x0201\x03z\x02\\N\x03w\x022\x01aGk=").
		Expect(t, "nested", "a:map<int,array<string>>,b:struct<a:binary,b:date>\n{1 -> [x, y], 2 -> null}|{hi, null}")
}

func FuzzRead(f *testing.F) {
	f.Add("1\x03x\x04y\x022\x01aGk=\x022024-01-31\n\\\x01\\N", true)
	f.Fuzz(func(t *testing.T, text string, escaped bool) {
		stored := table(nested)
		if escaped {
			stored = table(nested, "escape.delim", `\`)
		}
		stored.Read(t, "t", text)
	})
}

func FuzzRoundTrip(f *testing.F) {
	for _, s := range []string{"", `\N`, "a\x01b", "a\r\n", `\`, `\n`, "\ufeff", "\xff"} {
		f.Add(s, "x", true)
		f.Add(s, "x", false)
	}
	f.Fuzz(func(t *testing.T, a, b string, escaped bool) {
		stored := table(formattest.Fields(types.String, types.String))
		if escaped {
			stored.Options = formattest.Options("escape.delim", `\`, "serialization.escape.crlf", "true", "compression", "zstd")
		}
		rows := formattest.Strings(a, b)
		file, err := stored.Write(NewEncoder, rows)
		if err != nil && escaped && !strings.Contains(err.Error(), "UTF-8") && !strings.Contains(err.Error(), "cannot start") {
			t.Fatal(err)
		}
		if r := stored.Read(t, "t", file); err == nil && !slices.Equal(r.Rows, formattest.Lines(rows)) {
			t.Errorf("%q read back as %q", file, r)
		}
	})
}
