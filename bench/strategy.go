package main

import (
	"fmt"
	"slices"
	"strings"
)

// strategy is a value of joinsql.join.strategy, and the operator that EXPLAIN then shows.
type strategy struct{ name, operator string }

var (
	unhinted    = strategy{name: "auto"}
	shuffleHash = strategy{"shuffle_hash", "ShuffledHashJoin"}
	skewJoin    = strategy{"skew", "SkewJoin"}
	rangeJoin   = strategy{"range", "RangeJoin"}
	nestedLoop  = strategy{"nested_loop", "BroadcastNestedLoopJoin"}

	// plainStrategies can run any inner equi-join.
	plainStrategies = []strategy{
		{"broadcast", "BroadcastHashJoin"}, shuffleHash, {"merge", "SortMergeJoin"}, skewJoin,
		{"semijoin", "SemiJoinReduction"}, {"semijoin_per_split", "PerSplitSemiJoin"},
	}
	bucketStrategies = []strategy{{"bucket_map", "BucketMapJoin"}, {"bucket_merge", "SortMergeBucketJoin"}}
	equiStrategies   = slices.Concat(plainStrategies, bucketStrategies)
)

func (r resources) forcing(s strategy) resources {
	r.conf = append(slices.Clip(r.conf), "joinsql.join.strategy="+s.name)
	return r
}

// planned returns the strategy that EXPLAIN shows for a query of one join when s is asked
// for, and fails if that is another than was forced.
func (h *harness) planned(j job, r resources, s strategy) (strategy, error) {
	j.sql = "EXPLAIN " + j.sql
	plan, _, err := h.runJoinSQL(j, r.forcing(s))
	if err != nil {
		return s, err
	}
	all := slices.Concat(equiStrategies, []strategy{rangeJoin, nestedLoop})
	i := slices.IndexFunc(all, func(s strategy) bool { return strings.Contains(plan, s.operator+" ") })
	if i < 0 || s != unhinted && all[i] != s {
		return s, fmt.Errorf("%s gives an unexpected plan:\n%s", s.name, plan)
	}
	return all[i], nil
}
