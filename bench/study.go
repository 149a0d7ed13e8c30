package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/joinsql/joinsql/bench/answer"
)

// study is an experiment that does the same work in several ways. Each group of trials takes
// turns, and is measured against its first.
type study struct {
	name   string
	groups [][]trial
	once   bool // times are not its point, so each trial runs once
	mean   bool // its groups are alike enough for a mean of their ratios
}

// trial is one way to do the work.
type trial struct {
	name string
	// prepare makes what the trial needs, untimed.
	prepare func(*harness) (attempt, error)
}

// attempt runs a trial once and checks the outcome. It may remark on it.
type attempt func() (used usage, note string, err error)

// outcome is a trial's fastest attempt, or its first failure.
type outcome struct {
	name    string
	attempt attempt
	used    usage
	note    string
	err     error
}

func (s study) run(h *harness) error {
	var groups [][]*outcome
	for _, trials := range s.groups {
		if group := h.prepareGroup(trials); len(group) > 0 {
			groups = append(groups, group)
		}
	}
	if len(groups) == 0 {
		return fmt.Errorf("%s: no row's name matches --query", s.name)
	}
	if !h.prepare {
		s.report(h, groups)
	}
	var failures error
	for _, o := range slices.Concat(groups...) {
		if o.err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s %s: %w", s.name, o.name, o.err))
		}
	}
	return failures
}

// prepareGroup prepares the selected trials and, if there are any, the first.
func (h *harness) prepareGroup(trials []trial) []*outcome {
	selected := func(t trial) bool { return h.query.MatchString(t.name) }
	var group []*outcome
	for i, t := range trials {
		if selected(t) || i == 0 && slices.ContainsFunc(trials, selected) {
			o := &outcome{name: t.name}
			o.attempt, o.err = t.prepare(h)
			group = append(group, o)
		}
	}
	return group
}

func (s study) report(h *harness, groups [][]*outcome) {
	runs := h.runs
	if s.once || h.check {
		runs = 1
	}
	longest := slices.MaxFunc(slices.Concat(groups...), func(a, b *outcome) int { return len(a.name) - len(b.name) })
	fmt.Printf("\n%s, scale %g\n\n", s.name, h.scale)
	table := newTable(os.Stdout, []string{padded("run", len(longest.name)), "seconds", "CPU seconds", "peak MB", "time ratio", "memory ratio", padded("note", 36)})
	var ratios []float64
	for _, group := range groups {
		takeTurns(group, runs)
		first := group[0]
		for _, o := range group {
			if o.err != nil {
				table.row([]string{o.name, "", "", "", "", "", "FAILED"})
				continue
			}
			time, memory := "", ""
			if o != first && first.err == nil {
				ratio := o.used.wall.Seconds() / first.used.wall.Seconds()
				ratios = append(ratios, ratio)
				time, memory = fmt.Sprintf("%.2f", ratio), fmt.Sprintf("%.2f", float64(o.used.peakBytes)/float64(first.used.peakBytes))
			}
			table.row(slices.Concat([]string{o.name}, o.used.figures(), []string{time, memory, o.note}))
		}
	}
	if len(ratios) > 0 {
		fmt.Println("\nA ratio is the row's figure over that of the nearest row above which has none.")
	}
	if s.mean && len(ratios) > 0 {
		fmt.Printf("Time ratios: geometric mean %.2f, from %.2f to %.2f.\n",
			geometricMean(ratios, func(r float64) float64 { return r }), slices.Min(ratios), slices.Max(ratios))
	}
}

func takeTurns(group []*outcome, runs int) {
	for range runs {
		for _, o := range group {
			if o.err != nil {
				continue
			}
			used, note, err := o.attempt()
			if o.used.keepFastest(used); o.used == used {
				o.note = note
			}
			o.err = err
		}
	}
}

// checked returns a query on a source's tables as a job, with DuckDB's answer to it.
func (h *harness) checked(from source, sql string) (job, answer.Key, error) {
	d, err := from(h)
	if err != nil {
		return job{}, answer.Key{}, err
	}
	want, err := h.expect(d, sql)
	return d.job(sql, want.Tables), want.Key, err
}

// noting is the attempt of a job in joinsql, with a fixed note.
func (h *harness) noting(note string, j job, r resources, key answer.Key) attempt {
	return func() (usage, string, error) {
		used, err := h.checkJoinSQL(j, r, key)
		return used, note, err
	}
}

// dashed joins the parts of a trial's name.
func dashed(parts ...string) string { return strings.Join(parts, "-") }
