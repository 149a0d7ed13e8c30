// Package explain renders plans for people. It reads only data: estimates,
// rejected strategies and measurements are all fields of what it is given.
package explain

import (
	"fmt"
	"time"

	"github.com/joinsql/joinsql/expr"
	"github.com/joinsql/joinsql/planner/joinspec"
	"github.com/joinsql/joinsql/planner/logical"
	"github.com/joinsql/joinsql/planner/physical"
)

// Input is a plan and what to show of it.
type Input struct {
	Plan      *logical.Plan
	Optimized logical.Node
	Result    *physical.Stage
	Verdicts  []joinspec.Verdict
	Changes   []string         // made while the query ran
	Profile   physical.Profile // nil unless it has run
	Executors int
	Cost      bool // list each join's candidates
	Extended  bool // show the logical plans too
}

// Operator is one line of a plan, with what stands under it.
type Operator struct {
	Name      string
	Summary   string
	Details   []string
	Estimated float64
	Measured  *Measured
	Inputs    []*Operator
}

// Measured is what an operator did.
type Measured struct {
	Rows            int64
	Time            time.Duration
	Memory, Spilled int64
}

// describer turns physical nodes into Operators.
type describer struct {
	Input
	names map[expr.ColumnID]string
	shown map[*physical.Stage]bool
}

// Tree returns the plan as Operators. A stage stands under the first exchange that reads it.
func Tree(in Input) *Operator {
	d := &describer{Input: in, names: columnNames(in.Result), shown: map[*physical.Stage]bool{}}
	return d.operator(in.Result.Root, 0)
}

// operator describes a node that runs for each of so many buckets, or 0 if it runs once.
func (d *describer) operator(n physical.Node, buckets int) *Operator {
	if per, ok := n.(*physical.PerBucket); ok {
		return d.operator(per.Inputs[0], per.Buckets)
	}
	o := &Operator{Estimated: n.Info().Rows}
	d.describe(o, n, buckets)
	for _, input := range n.Info().Inputs {
		o.Inputs = append(o.Inputs, d.operator(input, 0))
	}
	switch n := n.(type) {
	case *physical.Exchange:
		o.Inputs = d.stage(n.Stage)
	case *physical.Join:
		o.Inputs = append(o.Inputs, d.keyStages(n)...)
	}
	d.measure(o, n)
	return o
}

func (d *describer) stage(s *physical.Stage) []*Operator {
	if d.shown[s] {
		return nil
	}
	d.shown[s] = true
	return []*Operator{d.operator(s.Root, 0)}
}

// keyStages describes the stages that run only to collect keys for the join's filters.
func (d *describer) keyStages(j *physical.Join) (stages []*Operator) {
	for _, r := range j.Reductions {
		if inputs := d.stage(r.Filter.Stage); inputs != nil {
			summary := fmt.Sprintf("keys, stage %d", r.Filter.Stage.ID)
			stages = append(stages, &Operator{Name: "Exchange", Summary: summary, Estimated: inputs[0].Estimated, Inputs: inputs})
		}
	}
	return stages
}

func (d *describer) measure(o *Operator, n physical.Node) {
	p := d.Profile[n]
	if p == nil {
		return
	}
	o.Measured = &Measured{Rows: p.Rows.Load(), Time: time.Duration(p.Nanos.Load()), Memory: p.Memory.Peak(), Spilled: p.Spilled.Load()}
	if exchange, ok := n.(*physical.Exchange); ok && d.Profile[exchange.Stage.Root] != nil {
		o.Measured.Rows = d.Profile[exchange.Stage.Root].Rows.Load()
	}
	o.Details = append(o.Details, p.Notes()...)
	if loads := p.Deal(d.Executors); loads != nil {
		o.Details = append(o.Details, "rows dealt to each executor: "+list(loads, func(n int64) string { return count(float64(n)) }))
	}
}

// columnNames qualifies the columns of scans by their table, if the query has more than one.
func columnNames(result *physical.Stage) map[expr.ColumnID]string {
	names, tables := map[expr.ColumnID]string{}, map[string]bool{}
	seen := map[*physical.Stage]bool{}
	var visit func(physical.Node)
	visit = func(n physical.Node) {
		switch n := n.(type) {
		case *physical.Exchange:
			if !seen[n.Stage] {
				seen[n.Stage] = true
				physical.Walk(n.Stage.Root, visit)
			}
		case *physical.Scan:
			tables[relationName(n)] = true
			for _, c := range n.Read {
				names[c.ID] = relationName(n) + "." + c.Name
			}
		}
	}
	if physical.Walk(result.Root, visit); len(tables) < 2 {
		return nil
	}
	return names
}

func relationName(scan *physical.Scan) string {
	if scan.Alias != "" {
		return scan.Alias
	}
	return scan.Name
}
