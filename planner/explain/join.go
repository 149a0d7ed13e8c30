package explain

import (
	"fmt"
	"time"

	"github.com/joinsql/joinsql/planner/joinspec"
	"github.com/joinsql/joinsql/planner/physical"
)

func (d *describer) join(o *Operator, n *physical.Join, buckets int) {
	o.Name, o.Summary = n.Name(), fmt.Sprintf("%s, build %s", n.Kind, n.Build)
	if name := soleRelation(n.Inputs[n.Build]); name != "" {
		o.Summary += " (" + name + ")"
	}
	switch n.Strategy {
	case joinspec.BucketMap, joinspec.BucketMerge:
		o.Summary += fmt.Sprintf(", %d buckets", buckets)
	case joinspec.SemiJoinPerSplit:
		o.Summary += fmt.Sprintf(", %d splits", n.Splits)
	}
	o.detail("keys", list(n.Keys, d.key))
	for _, alternative := range n.Alternatives {
		o.detail("either keys", list(alternative.Keys, d.key))
	}
	o.detail("range", joined(n.Bounds, " AND ", func(b physical.RangeBound) string { return d.expr(b.Condition()) }))
	o.detail("residual", d.conditions(n.Residual))
	if len(n.Alternatives) > 0 {
		o.detail("residual of the first", d.conditions(n.Alternatives[0].Residual))
	}
	label := joinspec.SemiJoin.String()
	if n.Strategy == joinspec.SemiJoin {
		label = "filters"
	}
	o.detail(label, list(n.Reductions, func(r physical.Reduction) string {
		return fmt.Sprintf("%s.%s by %s", relationName(r.Scan), r.Filter.Target.Name, d.name(r.Filter.Source))
	}))
	o.Details = append(o.Details, n.Notes...)
	if d.Cost {
		o.Details = append(o.Details, candidates(n.Candidates)...)
	}
}

func (d *describer) key(k joinspec.Key) string {
	if k.Mode == joinspec.NullAware {
		return d.expr(k.Condition()) + " (null-aware)"
	}
	return d.expr(k.Condition())
}

// soleRelation returns the name of the one table that a node reads, or "".
func soleRelation(n physical.Node) string {
	switch n := n.(type) {
	case *physical.Scan:
		return relationName(n)
	case *physical.Exchange:
		return soleRelation(n.Stage.Root)
	}
	if inputs := n.Info().Inputs; len(inputs) == 1 {
		return soleRelation(inputs[0])
	}
	return ""
}

// candidates describes the strategies that were weighed, which come cheapest first.
func candidates(all []physical.Candidate) []string {
	var chosen physical.Candidate
	for _, c := range all {
		if c.Chosen {
			chosen = c
		}
	}
	lines := make([]string, len(all))
	for i, c := range all {
		outcome := fmt.Sprintf("%.1fx the chosen one", c.Cost/max(chosen.Cost, 1))
		switch {
		case c.Illegal != "":
			lines[i] = fmt.Sprintf("%s: not possible, %s", c.Strategy, c.Illegal)
			continue
		case c.Chosen:
			outcome = "chosen"
		case c.Cost < chosen.Cost:
			outcome = "cheaper, but a hint or setting rules it out"
		}
		lines[i] = fmt.Sprintf("%s, build %s: cost %s, %s", c.Strategy, c.Build, duration(time.Duration(min(c.Cost, 1e18))), outcome)
	}
	return lines
}
