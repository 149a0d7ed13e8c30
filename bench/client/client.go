// Package client is what the programs that embed each engine have in common. They are separate
// binaries, so that neither pays for the other's start-up.
//
//	PROGRAM EXECUTORS arrow|sql SETUP QUERY
//	PROGRAM EXECUTORS repeat SETUP QUERY TIMES
//
// arrow and sql read a large result, and print its number of rows and the sum of its second
// column. repeat runs a query of two integers many times, and prints them.
package client

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strconv"
	"time"
)

// Engine is an open database.
type Engine struct {
	SQL *sql.DB
	// Arrow runs a script and then a query, and passes on the second column of each record.
	Arrow func(ctx context.Context, setup, query string, each func([]int32)) error
}

// Int32Array is an Arrow array of INT, in either engine's version of the library.
type Int32Array interface{ Int32Values() []int32 }

// Main runs the command line on an engine, and exits if that fails.
func Main(open func(executors int) (Engine, error)) {
	count, sum, err := run(context.Background(), os.Args[1:], open)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Printf("count,sum\n%d,%d\n", count, sum)
}

var errUsage = errors.New("usage: EXECUTORS arrow|sql|repeat SETUP QUERY [TIMES]")

func run(ctx context.Context, args []string, open func(int) (Engine, error)) (count, sum int64, err error) {
	if len(args) < 4 {
		return 0, 0, errUsage
	}
	executors, err := strconv.Atoi(args[0])
	if err != nil {
		return 0, 0, err
	}
	engine, err := open(executors)
	if err != nil {
		return 0, 0, err
	}
	mode, setup, query := args[1], args[2], args[3]
	if mode == "arrow" {
		err = engine.Arrow(ctx, setup, query, func(values []int32) {
			for _, v := range values {
				count, sum = count+1, sum+int64(v)
			}
		})
		return count, sum, err
	}
	conn, err := engine.SQL.Conn(ctx)
	if err != nil {
		return 0, 0, err
	}
	defer conn.Close()
	if _, err := conn.ExecContext(ctx, setup); err != nil {
		return 0, 0, err
	}
	switch {
	case mode == "sql":
		return scan(ctx, conn, query)
	case mode == "repeat" && len(args) == 5:
		times, err := strconv.Atoi(args[4])
		for ; times > 0 && err == nil; times-- {
			err = conn.QueryRowContext(ctx, query).Scan(&count, &sum)
		}
		return count, sum, err
	}
	return 0, 0, errUsage
}

func scan(ctx context.Context, conn *sql.Conn, query string) (count, sum int64, err error) {
	rows, err := conn.QueryContext(ctx, query)
	if err != nil {
		return 0, 0, err
	}
	defer rows.Close()
	var (
		user        int64
		bytes       any // as the driver gives it, since database/sql converts between integer types through text
		action, key string
		when        time.Time
	)
	for rows.Next() {
		if err := rows.Scan(&user, &bytes, &action, &key, &when); err != nil {
			return 0, 0, err
		}
		count, sum = count+1, sum+reflect.ValueOf(bytes).Int()
	}
	return count, sum, rows.Err()
}
