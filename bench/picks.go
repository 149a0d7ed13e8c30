package main

import (
	"maps"
	"slices"
)

// forFullJoins leaves out the semi-joins, which cannot filter a side whose unmatched rows are output.
var forFullJoins = plainStrategies[:4]

// occasion is a join made for one strategy.
type occasion struct {
	name, sql, memory string
	from              source
	rivals            []strategy
	unsortedBuckets   bool
}

// picks checks the planner where the grid of paper cannot: on the joins that the rarer strategies exist for.
var picks = study{name: "picks", groups: [][]trial{
	occasion{
		name: "periods", from: logjoin.source, rivals: []strategy{rangeJoin, plainStrategies[0], shuffleHash},
		sql: "SELECT count(*), sum(p.price) FROM clicks l JOIN prices p ON l.page_id = p.page_id AND l.ts >= p.valid_from AND l.ts < p.valid_to",
	}.trials(),
	occasion{
		name: "blocks", from: logjoin.source, rivals: []strategy{rangeJoin, nestedLoop},
		sql: "SELECT count(*), max(b.network) FROM clicks l JOIN ip_blocks b ON l.ip BETWEEN b.first_ip AND b.last_ip WHERE l.country_id < 1",
	}.trials(),
	occasion{
		name: "like-sizes", from: logjoin.source, rivals: forFullJoins,
		sql: "SELECT count(*), sum(a.bytes * b.age) FROM (SELECT * FROM clicks WHERE action = 'buy') a FULL JOIN users b ON a.user_id = b.user_id",
	}.trials(),
	occasion{
		name: "unsorted-buckets", from: logjoin.source, rivals: append(slices.Clone(plainStrategies), bucketStrategies[0]), unsortedBuckets: true,
		sql: "SELECT sum(l.bytes * u.age) FROM clicks l JOIN users u ON l.user_id = u.user_id",
	}.trials(),
	occasion{
		name: "hot-key", memory: "96MB", rivals: forFullJoins,
		from: hotLog,
		sql:  "SELECT count(*), sum(l.bytes * length(r.payload)) FROM log l FULL JOIN reference r ON l.id = r.id",
	}.trials(),
}}

// hotLog has the largest reference table of paper, and a log with one key on 85% of its rows.
func hotLog(h *harness) (dataset, error) {
	base, err := logjoin.source(h)
	if err != nil {
		return base, err
	}
	reference, err := h.derived("paper/reference-10M", nil, "reference.parquet", referenceQuery(h.scaled(1e7)))
	if err != nil {
		return reference, err
	}
	d, err := h.derived("derived/log-hot", base.tables, "log.parquet",
		"SELECT (hash(if(country_id < 850, 0, ip % 10000000)::BIGINT) >> 1)::BIGINT AS id, bytes FROM clicks")
	maps.Copy(d.tables, reference.tables)
	return d, err
}

func (o occasion) trials() (trials []trial) {
	for _, s := range append([]strategy{unhinted}, o.rivals...) {
		trials = append(trials, trial{dashed(o.name, s.name), func(h *harness) (attempt, error) { return o.prepare(h, s) }})
	}
	return trials
}

func (o occasion) prepare(h *harness, s strategy) (attempt, error) {
	j, key, err := h.checked(o.from, o.sql)
	if err == nil && o.unsortedBuckets {
		var d dataset
		d, err = h.clustered("derived/unsorted-buckets", j.tables, "CLUSTERED BY (user_id)")
		j = job{sql: o.sql, warehouse: d.warehouse}
	}
	if err != nil {
		return nil, err
	}
	r := h.resources
	r.memory = o.memory
	pick, err := h.planned(j, r, s)
	return h.noting(pick.operator, j, r.forcing(s), key), err
}
