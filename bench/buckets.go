package main

import "fmt"

const bucketsQuery = "SELECT u.segment, count(*), sum(l.bytes + u.age) FROM clicks%s l JOIN users%[1]s u ON l.user_id = u.user_id GROUP BY u.segment"

// buckets sets the joins of tables that are bucketed and sorted on their key against the same join of plain ones.
var buckets = study{name: "buckets", groups: [][]trial{{
	bucketTrial("plain", unhinted),
	bucketTrial("bucketed", unhinted),
	bucketTrial("bucketed", bucketStrategies[0]),
	bucketTrial("bucketed", bucketStrategies[1]),
}}}

func bucketTrial(layout string, s strategy) trial {
	return trial{dashed(layout, s.name), func(h *harness) (attempt, error) {
		j, key, err := h.checked(logjoin.source, fmt.Sprintf(bucketsQuery, ""))
		if err != nil {
			return nil, err
		}
		if layout == "bucketed" {
			d, err := bucketedLog(h)
			if err != nil {
				return nil, err
			}
			j = job{sql: fmt.Sprintf(bucketsQuery, "_bucketed"), warehouse: d.warehouse}
		}
		pick, err := h.planned(j, h.resources, s)
		return h.noting(pick.operator, j, h.forcing(s), key), err
	}}
}
