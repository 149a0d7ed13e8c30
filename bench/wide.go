package main

import _ "embed"

var (
	//go:embed wide-events.sql
	wideEvents string
	//go:embed wide-queries.sql
	wideQueries string
)

// wide has the kinds of query that the other suites lack.
var wide = suite{
	name: "wide",
	data: gathered("wide", map[string]source{
		"clicks users countries":                               logjoin.source,
		"lineitem orders customer part partsupp nation region": tpch.source,
		"events":                         derivedFrom(logjoin.source, "events.parquet", wideEvents),
		"orders_zstd":                    derivedFrom(tpch.source, "orders_zstd.parquet", "FROM orders", "COMPRESSION zstd"),
		"orders_csv":                     ordersCSV,
		"orders_spark":                   writtenBySpark,
		"clicks_bucketed users_bucketed": bucketedLog,
	}),
	queries: func() ([]query, error) { return namedQueries(wideQueries), nil },
}
