package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/joinsql/joinsql/expr"
	"github.com/joinsql/joinsql/planner/physical"
	"github.com/joinsql/joinsql/types"
)

func (d *describer) describe(o *Operator, n physical.Node, buckets int) {
	switch n := n.(type) {
	case *physical.Scan:
		d.scan(o, n)
	case *physical.Join:
		d.join(o, n, buckets)
	case *physical.Exchange:
		d.exchange(o, n)
	case *physical.Aggregate:
		o.Name = "HashAggregate"
		if buckets > 0 {
			o.Summary = fmt.Sprintf("within each of %d buckets", buckets)
		}
		o.detail("keys", list(n.Keys, d.expr))
		o.detail("functions", list(n.Calls, d.aggregateCall))
	case *physical.Filter:
		o.Name = "Filter"
		o.detail("condition", d.conditions(n.Conditions))
	case *physical.Project:
		o.Name = "Project"
		o.detail("columns", list(n.Exprs, d.expr))
	case *physical.Sort:
		if o.Name = "Sort"; n.Top > 0 {
			o.Name, o.Summary = "TopN", fmt.Sprint(n.Top)
		}
		o.detail("order", list(n.Keys, d.sortKey))
	case *physical.Limit:
		o.Name, o.Summary = "Limit", limitSummary(n)
	case *physical.Window:
		o.Name = "Window"
		o.detail("functions", list(n.Calls, d.windowCall))
		o.detail("partition", list(n.Partition, d.expr))
		o.detail("order", list(n.Order, d.sortKey))
	case *physical.Generate:
		o.Name = "Generate"
		o.detail("function", d.call(n.Func.Name(), n.Args))
	case *physical.Expand:
		o.Name, o.Summary = "Expand", fmt.Sprintf("%d ways", len(n.Projections))
	case *physical.Recursive:
		o.Name, o.Summary = "RecursiveUnion", n.Name
	case *physical.LastRound:
		o.Name, o.Summary = "LastRound", n.Of.Name
	case *physical.Union:
		o.Name = "Union"
	case *physical.Values:
		o.Name = "Values"
	}
}

func (o *Operator) detail(label, text string) {
	if text != "" {
		o.Details = append(o.Details, label+": "+text)
	}
}

func limitSummary(n *physical.Limit) string {
	summary := "all"
	if n.Count >= 0 {
		summary = fmt.Sprint(n.Count)
	}
	if n.Offset > 0 {
		summary += fmt.Sprintf(" offset %d", n.Offset)
	}
	return summary
}

func (d *describer) scan(o *Operator, n *physical.Scan) {
	if o.Name, o.Summary = "Scan", n.Name; n.Alias != "" && n.Alias != n.Name {
		o.Summary += " " + n.Alias
	}
	o.detail("columns", list(n.Read, func(c *expr.Column) string { return c.Name }))
	o.detail("filter", (&describer{}).conditions(n.Conditions))
	for _, filter := range n.KeyFilters {
		if !filter.SkipOnly {
			o.detail("key filter", fmt.Sprintf("%s in %s of stage %d", filter.Target.Name, d.name(filter.Source), filter.Stage.ID))
		} else if isPartitionColumn(n, filter.Target) {
			o.detail("partitions pruned at run time", fmt.Sprintf("%s in %s", filter.Target.Name, d.name(filter.Source)))
		}
	}
}

func isPartitionColumn(n *physical.Scan, c *expr.Column) bool {
	return slices.Contains(n.Table.Layout().PartitionColumns, n.Positions[expr.IndexOf(n.Read, c.ID)])
}

func (d *describer) exchange(o *Operator, n *physical.Exchange) {
	o.Name, o.Summary = "Exchange", fmt.Sprintf("%s, stage %d", n.Purpose, n.Stage.ID)
	if shuffle := n.Stage.Shuffle; shuffle != nil && n.Division == physical.ByHash {
		o.detail("partitions", fmt.Sprintf("%d by %s", shuffle.Partitions, list(shuffle.Keys, d.name)))
		o.detail("hot keys", list(shuffle.Hot, func(key []types.Value) string { return list(key, types.Value.SQL) }))
	}
}

func list[T any](items []T, text func(T) string) string { return joined(items, ", ", text) }

func joined[T any](items []T, separator string, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, separator)
}

func (d *describer) name(c *expr.Column) string {
	if name, ok := d.names[c.ID]; ok {
		return name
	}
	return c.Name
}

func (d *describer) expr(e expr.Expr) string { return expr.Format(e, d.name) }

func (d *describer) conditions(terms []expr.Expr) string {
	if len(terms) == 0 {
		return ""
	}
	return d.expr(expr.AndOf(terms))
}

func (d *describer) call(name string, args []expr.Expr) string {
	return name + "(" + list(args, d.expr) + ")"
}

func (d *describer) aggregateCall(call expr.AggregateCall) string {
	args := list(call.Args, d.expr)
	if call.Distinct {
		args = "DISTINCT " + args
	} else if args == "" {
		args = "*"
	}
	text := call.Func.Name() + "(" + args + ")"
	if call.Filter != nil {
		text += " FILTER (WHERE " + d.expr(call.Filter) + ")"
	}
	return text
}

func (d *describer) windowCall(call expr.WindowCall) string {
	if call.Func != nil {
		return d.call(call.Func.Name(), call.Args)
	}
	return d.aggregateCall(expr.AggregateCall{Func: call.Aggregate, Args: call.Args})
}

func (d *describer) sortKey(key expr.SortKey) string {
	text := d.expr(key.Expr)
	if key.Descending {
		text += " DESC"
	}
	switch {
	case key.NullsFirst && key.Descending:
		text += " NULLS FIRST"
	case !key.NullsFirst && !key.Descending:
		text += " NULLS LAST"
	}
	return text
}
