package main

import (
	"fmt"
	"io"
	"math"
	"strings"
)

// result is the fastest run of each engine on one query.
type result struct{ joinsql, duckdb usage }

// metric is a column of a report.
type metric struct {
	title  string
	format string
	peer   bool // it needs DuckDB's run
	of     func(result) float64
}

// metrics are seconds and megabytes. A ratio is DuckDB's figure over joinsql's.
var metrics = []metric{
	{"joinsql s", "%.3f", false, func(r result) float64 { return r.joinsql.wall.Seconds() }},
	{"DuckDB s", "%.3f", true, func(r result) float64 { return r.duckdb.wall.Seconds() }},
	{"time ratio", "%.2f", true, func(r result) float64 { return r.duckdb.wall.Seconds() / r.joinsql.wall.Seconds() }},
	{"joinsql CPU", "%.3f", false, func(r result) float64 { return r.joinsql.cpu.Seconds() }},
	{"DuckDB CPU", "%.3f", true, func(r result) float64 { return r.duckdb.cpu.Seconds() }},
	{"CPU ratio", "%.2f", true, func(r result) float64 { return r.duckdb.cpu.Seconds() / r.joinsql.cpu.Seconds() }},
	{"joinsql MB", "%.0f", false, func(r result) float64 { return float64(r.joinsql.peakBytes) / 1e6 }},
	{"DuckDB MB", "%.0f", true, func(r result) float64 { return float64(r.duckdb.peakBytes) / 1e6 }},
}

const meanLabel = "geometric mean"

// report prints results as they come, and then their geometric means.
type report struct {
	table   table
	metrics []metric
	right   []result
	failed  int
}

func newReport(out io.Writer, nameWidth int, withPeer bool) *report {
	r := &report{}
	titles := []string{padded("query", max(nameWidth, len(meanLabel)))}
	for _, m := range metrics {
		if withPeer || !m.peer {
			r.metrics, titles = append(r.metrics, m), append(titles, m.title)
		}
	}
	r.table = newTable(out, append(titles, "right answer"))
	return r
}

func (r *report) add(name string, res result) {
	r.right = append(r.right, res)
	r.row(name, []result{res}, "yes")
}

func (r *report) fail(name string) {
	r.failed++
	r.row(name, nil, "NO")
}

// finish prints the means, which cover only the queries that were answered rightly.
func (r *report) finish() {
	r.row(meanLabel, r.right, fmt.Sprintf("%d of %d", len(r.right), len(r.right)+r.failed))
}

// row prints the geometric mean of each metric over results.
func (r *report) row(name string, results []result, verdict string) {
	cells := []string{name}
	for _, m := range r.metrics {
		cell := ""
		if len(results) > 0 {
			cell = fmt.Sprintf(m.format, geometricMean(results, m.of))
		}
		cells = append(cells, cell)
	}
	r.table.row(append(cells, verdict))
}

func geometricMean[T any](items []T, of func(T) float64) float64 {
	logs := 0.0
	for _, item := range items {
		logs += math.Log(of(item))
	}
	return math.Exp(logs / float64(len(items)))
}

// table prints Markdown a row at a time, so each column is as wide as its title. The first
// column is aligned left and the others right.
type table struct {
	out    io.Writer
	titles []string
}

// padded widens a title, to make room for the cells below it.
func padded(title string, width int) string { return fmt.Sprintf("%-*s", width, title) }

func newTable(out io.Writer, titles []string) table {
	t := table{out, titles}
	rule := []string{strings.Repeat("-", len(titles[0]))}
	for _, title := range titles[1:] {
		rule = append(rule, strings.Repeat("-", len(title)-1)+":")
	}
	t.row(titles)
	t.row(rule)
	return t
}

func (t table) row(cells []string) {
	fmt.Fprintf(t.out, "| %-*s |", len(t.titles[0]), cells[0])
	for i, cell := range cells[1:] {
		fmt.Fprintf(t.out, " %*s |", len(t.titles[i+1]), cell)
	}
	fmt.Fprintln(t.out)
}
