package main

import (
	"fmt"
	"slices"
	"strconv"
)

// scaling runs the large queries on two executors and on one, so a time ratio is the speed-up.
var scaling = study{name: "scaling", mean: true, groups: slices.Concat(
	scalingTrials(logjoin, "large-integer-key", "large-string-key", "skewed-outer", "full-outer", "many-to-many", "point-in-time"),
	scalingTrials(tpch, "q01", "q09", "q18", "q21"),
)}

func scalingTrials(s suite, names ...string) [][]trial {
	var groups [][]trial
	for _, name := range names {
		groups = append(groups, []trial{scalingTrial(s, name, 2), scalingTrial(s, name, 1)})
	}
	return groups
}

func scalingTrial(s suite, name string, executors int) trial {
	return trial{dashed(s.name, name, "on", strconv.Itoa(executors)), func(h *harness) (attempt, error) {
		queries, err := s.queries()
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(queries, func(q query) bool { return q.name == name })
		if i < 0 {
			return nil, fmt.Errorf("%s has no query %s", s.name, name)
		}
		j, key, err := h.checked(s.source, queries[i].duckdb)
		j.sql = queries[i].joinsql
		r := h.resources
		r.executors = executors
		return h.noting("", j, r, key), err
	}}
}
