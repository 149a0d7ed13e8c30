package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const balanceExecutors = 8

// balance shows how evenly the rows of a join are dealt when one key has half of them.
var balance = study{name: "balance", once: true, groups: [][]trial{{balanceTrial(shuffleHash)}, {balanceTrial(skewJoin)}}}

func halfOneKey(h *harness) (dataset, error) {
	keys := h.scaled(10_000)
	reference, err := h.derived("derived/balance-reference", nil, "reference.parquet", referenceQuery(keys))
	if err != nil {
		return reference, err
	}
	d, err := h.derived("derived/balance-log", nil, "log.parquet", fmt.Sprintf(
		"SELECT (hash(if(i %% 2 = 0, 0, hash(i) %% %d)::BIGINT) >> 1)::BIGINT AS id, (i %% 1000)::INT AS bytes FROM range(%d) t(i)",
		keys, h.scaled(10_000_000)))
	maps.Copy(d.tables, reference.tables)
	return d, err
}

func balanceTrial(s strategy) trial {
	return trial{s.name, func(h *harness) (attempt, error) {
		j, key, err := h.checked(halfOneKey, paperQuery)
		r := h.forcing(s)
		r.executors = balanceExecutors
		return func() (usage, string, error) {
			analyze := j
			analyze.sql = "EXPLAIN ANALYZE " + j.sql
			plan, _, err := h.runJoinSQL(analyze, r)
			if err != nil {
				return usage{}, "", err
			}
			ratio, err := busiestOverMean(plan, balanceExecutors)
			if err != nil {
				return usage{}, "", err
			}
			return h.noting(fmt.Sprintf("busiest of %d has %.2f of the mean", balanceExecutors, ratio), j, r, key)()
		}, err
	}}
}

var groupedNumber = regexp.MustCompile(`\d+(?:,\d{3})*`)

// busiestOverMean reads the rows of each executor from EXPLAIN ANALYZE.
func busiestOverMean(plan string, executors int) (float64, error) {
	_, rest, _ := strings.Cut(plan, "rows dealt to each executor:")
	numbers := groupedNumber.FindAllString(rest, executors)
	if len(numbers) < executors {
		return 0, fmt.Errorf("this plan does not say how rows were dealt:\n%s", plan)
	}
	loads, total := make([]float64, executors), 0.0
	for i, number := range numbers {
		loads[i], _ = strconv.ParseFloat(strings.ReplaceAll(number, ",", ""), 64) // the pattern admits only digits
		total += loads[i]
	}
	return slices.Max(loads) * float64(executors) / total, nil
}
