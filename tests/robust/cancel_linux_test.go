package robust

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// watchedContext calls a function whenever the engine asks whether to stop.
type watchedContext struct {
	context.Context
	onCheck func()
}

func (c watchedContext) Err() error {
	c.onCheck()
	return c.Context.Err()
}

// cancelAt runs a statement and cancels it at its nth check, or never if n is 0. It returns how many checks there were.
func (s *session) cancelAt(n int64, sql string) (int64, error) {
	ctx, cancel := context.WithCancel(s.t.Context())
	defer cancel()
	var checks atomic.Int64
	err := s.execute(watchedContext{ctx, func() {
		if checks.Add(1) == n {
			cancel()
		}
	}}, sql)
	return checks.Load(), err
}

// longQueries read the table big(id, k, s), which has $rows rows, and few(id), which has $few.
var longQueries = []struct{ name, sql string }{
	{"scan", "SELECT id FROM big WHERE length(s) = k + 100"},
	{"hash join", "SELECT /*+ BROADCAST(b) */ max(b.s) FROM big a JOIN big b ON a.k = b.k"},
	{"dense join", "SELECT /*+ BROADCAST(b) */ max(b.k) FROM big a FULL JOIN big b ON a.id + 1 = b.id"},
	{"shuffled join", "SELECT /*+ SHUFFLE_HASH(b) */ max(b.k) FROM big a JOIN big b ON a.s = b.s"},
	{"merge join", "SELECT /*+ MERGE(b) */ max(b.s) FROM big a JOIN big b ON a.k = b.k"},
	{"semi-join reduction", "SELECT /*+ SEMIJOIN(b) */ max(b.s) FROM big a JOIN big b ON a.k = b.k"},
	{"hot key", "SELECT /*+ BROADCAST(b) */ max(b.s) FROM range(3) a JOIN big b ON a.id = b.id div $rows"},
	{"many to many", "SELECT count(*) FROM few a JOIN few b ON a.id % 2 = b.id % 2 AND (a.id ^ b.id) < 0"},
	{"merged many to many", "SELECT /*+ MERGE(a) */ count(*) FROM few a JOIN few b ON a.id % 2 = b.id % 2 AND (a.id ^ b.id) < 0"},
	{"nested loop", "SELECT count(*) FROM few a LEFT ANTI JOIN few b ON (a.id ^ b.id) < 0"},
	{"range join", "SELECT /*+ RANGE_JOIN(b, 1) */ count(*) FROM big a JOIN big b ON a.k BETWEEN b.k AND b.k + 1"},
	{"sort", "SELECT * FROM big ORDER BY k"},
	{"sort of strings", "SELECT * FROM big ORDER BY s"},
	{"aggregate", "SELECT s, min(k), count(*) FROM big GROUP BY s"},
	{"distinct", "SELECT count(DISTINCT k), count(DISTINCT s) FROM big"},
	{"percentile", "SELECT percentile(k, 0.5) FROM big"},
	{"window", "SELECT rank() OVER w, sum(id) OVER w FROM big WINDOW w AS (PARTITION BY id % 2 ORDER BY k)"},
	{"sliding window", "SELECT min(k) OVER (ORDER BY id ROWS BETWEEN 1000 PRECEDING AND 1000 FOLLOWING) FROM big"},
	{"shared CTE", "WITH w AS (SELECT DISTINCT k FROM big) SELECT count(*) FROM w a JOIN w b USING (k)"},
	{"recursion", "WITH RECURSIVE r(n) MAX RECURSION LEVEL 1000000 AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < $few) SELECT count(*) FROM r"},
	{"generator", "SELECT count(x) FROM few LATERAL VIEW explode(sequence(0, id)) e AS x"},
	{"write", "INSERT OVERWRITE TABLE parts SELECT id, s, id % 7 FROM big"},
	{"bucketed write", "INSERT OVERWRITE TABLE buckets SELECT k, s FROM big"},
	{"planning", joinChain(30)},
}

// fill creates the tables of longQueries, and returns what completes their text.
func (s *session) fill(rows, few int) *strings.Replacer {
	s.must(fmt.Sprintf("CREATE TABLE big AS SELECT id, id * 2654435761 %% 4294967291 k, concat('the text of row ', id * 7919 %% %d) s FROM range(%[1]d)", rows))
	s.must(fmt.Sprintf("CREATE TABLE few AS SELECT id FROM range(%d)", few))
	s.must("CREATE TABLE parts (id BIGINT, s STRING, p BIGINT) USING parquet PARTITIONED BY (p)")
	s.must("CREATE TABLE buckets (k BIGINT, s STRING) USING parquet CLUSTERED BY (k) SORTED BY (k) INTO 4 BUCKETS")
	s.must(smallTable)
	return strings.NewReplacer("$rows", fmt.Sprint(rows), "$few", fmt.Sprint(few))
}

func TestCancellationLeavesNothing(t *testing.T) {
	const rows, points = 30_000, 6
	for _, memory := range []int64{ampleMemory, tightMemory} {
		s := open(t, 3, memory)
		text := s.fill(rows, 500)
		for _, query := range longQueries {
			t.Run(fmt.Sprintf("%s in %d MB", query.name, memory>>20), func(t *testing.T) {
				s.t = t
				sql := text.Replace(query.sql)
				total, err := s.cancelAt(0, sql)
				if err != nil {
					t.Fatal(err)
				}
				for point := range int64(points) {
					n := 2 + total*point/points
					// The number of checks varies a little, so a late cancellation may never come.
					if checks, err := s.cancelAt(n, sql); !errors.Is(err, context.Canceled) && (err != nil || checks >= n) {
						t.Errorf("cancelled at check %d of %d: got %v", n, checks, err)
					} else if checks > n+100 {
						t.Errorf("cancelled at check %d, but went on to check %d", n, checks)
					}
					s.checkNoLeaks()
				}
			})
		}
		s.t = t
		s.expect("SELECT count(*) FROM parts UNION ALL SELECT count(*) FROM buckets", fmt.Sprint(rows, rows))
	}
}

// reportLongestStretch reports the most CPU time between two checks, which is how late a
// cancellation can take effect on an idle machine. The session must have one executor.
func reportLongestStretch(b *testing.B, s *session, sql string) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var last, longest time.Duration
	var place string
	thread := unix.Gettid()
	check := func() {
		var clock unix.Timespec
		if unix.Gettid() != thread || unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &clock) != nil {
			return
		}
		now := time.Duration(clock.Nano())
		if last > 0 && now-last > longest {
			longest, place = now-last, callers()
		}
		last = now
	}
	for b.Loop() {
		if err := s.execute(watchedContext{b.Context(), check}, sql); err != nil {
			b.Fatal(err)
		}
		check()
	}
	b.ReportMetric(longest.Seconds()*1000, "unchecked-ms")
	if longest > 100*time.Millisecond {
		b.Log("ends at", place)
	}
}

func callers() (places string) {
	for skip := 3; skip < 9; skip++ {
		if _, file, line, ok := runtime.Caller(skip); ok {
			places += fmt.Sprintf(" %s:%d", file[strings.LastIndexByte(file, '/')+1:], line)
		}
	}
	return places
}

func BenchmarkCancellation(b *testing.B) {
	for _, memory := range []int64{ampleMemory, 256 << 20} {
		b.Run(fmt.Sprint(memory>>20, "MB"), func(b *testing.B) {
			s := open(b, 1, memory)
			text := s.fill(5_000_000, 10_000)
			for _, query := range longQueries {
				b.Run(query.name, func(b *testing.B) { reportLongestStretch(b, s, text.Replace(query.sql)) })
			}
		})
	}
}

func BenchmarkLargeStatements(b *testing.B) {
	s := open(b, 1, ampleMemory)
	s.must(smallTable)
	for _, statement := range largeStatements {
		b.Run(statement.name, func(b *testing.B) {
			sql, _ := statement.of(statement.size)
			reportLongestStretch(b, s, sql)
		})
	}
}
