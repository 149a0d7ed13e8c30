package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCharts(t *testing.T) {
	for results, want := range map[string]string{
		"suite,scale,query,joinsql_seconds,duckdb_seconds\ns,1,a,9,1\ns,1,b,1,8\ns,1,a,2,1\n":                             "geometric mean 2.00",
		"suite,scale,query,joinsql_seconds,duckdb_seconds\ns,1,<b>,1,2\n":                                                 "&lt;b&gt;",
		"rows,percent,keys,memory,layout,strategy,seconds\n1000,1,zipf,ample,plain,auto,2\n1000,1,zipf,ample,plain,skew,": "1,000 rows, zipf keys",
	} {
		input, output := filepath.Join(t.TempDir(), "results.csv"), filepath.Join(t.TempDir(), "chart.svg")
		if err := os.WriteFile(input, []byte(results), 0o644); err != nil {
			t.Fatal(err)
		}
		if err := run([]string{input, output}); err != nil {
			t.Fatal(err)
		}
		if chart, err := os.ReadFile(output); err != nil || !strings.Contains(string(chart), want) {
			t.Errorf("the chart of %q lacks %q: %v", results, want, err)
		}
	}
}
