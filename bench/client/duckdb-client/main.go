//go:build duckdb_arrow

// Command duckdb-client is the program of package client for DuckDB.
package main

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/joinsql/joinsql/bench/client"
)

func main() { client.Main(open) }

func open(executors int) (client.Engine, error) {
	connector, err := duckdb.NewConnector(fmt.Sprintf("?threads=%d", executors), nil)
	if err != nil {
		return client.Engine{}, err
	}
	db := sql.OpenDB(connector)
	return client.Engine{SQL: db, Arrow: func(ctx context.Context, setup, query string, each func([]int32)) error {
		if _, err := db.ExecContext(ctx, setup); err != nil {
			return err
		}
		conn, err := connector.Connect(ctx)
		if err != nil {
			return err
		}
		defer conn.Close()
		api, err := duckdb.NewArrowFromConn(conn)
		if err != nil {
			return err
		}
		records, err := api.QueryContext(ctx, query)
		if err != nil {
			return err
		}
		defer records.Release()
		for records.Next() {
			each(records.RecordBatch().Column(1).(client.Int32Array).Int32Values())
		}
		return records.Err()
	}}, nil
}
