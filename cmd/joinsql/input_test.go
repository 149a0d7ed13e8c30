package main

import (
	"os"
	"strings"
	"testing"
)

func TestStandardInputIsATable(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	for _, format := range []string{"csv", "tsv", "json", "jsonl", "arrow"} {
		input, _, _ := call(t, nil, "", "--format", format, "-e", "SELECT id, 'a,b' AS s FROM range(3)")
		got, stderr, _ := call(t, nil, input, "t=-", "-e", "SELECT sum(id) AS n, max(s) AS s FROM t JOIN t AS u USING (id, s)")
		if got != "n\ts\n3\ta,b\n" {
			t.Errorf("%s: got %q and %s", format, got, stderr)
		}
	}
	if left, err := os.ReadDir(temporary); err != nil || len(left) > 0 {
		t.Errorf("the copy of the input was left behind: %v %v", left, err)
	}
	for _, args := range [][]string{{"t=-"}, {"-", "-e", "SELECT 1"}, {"a=-", "b=-", "-e", "SELECT 1"}} {
		if _, stderr, status := call(t, nil, "SELECT 1", args...); status != 2 || !strings.Contains(stderr, "standard input") {
			t.Errorf("%q: got status %d and %s", args, status, stderr)
		}
	}
}

func TestNotesOfInferenceAreWarnings(t *testing.T) {
	files := map[string]string{"t.txt": "Sales\n\na;b\n1;2,5\n", "000000_0": "x\x01\\N\n"}
	got, stderr, _ := call(t, files, "", "t.txt", "u=000000_0", "-e", "SELECT * FROM t, u")
	if got != "a\tb\t_c0\t_c1\n1\t2.5\tx\tNULL\n" || !strings.Contains(stderr, "t.txt: skipped 1 title row and 1 blank row") {
		t.Errorf("got %q and %q", got, stderr)
	}
}
