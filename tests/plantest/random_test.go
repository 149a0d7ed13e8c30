package plantest

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/joinsql/joinsql/optimizer/rules"
	"github.com/joinsql/joinsql/planner/logical"
)

var queries = flag.Uint64("queries", 1000, "how many random queries to try")

func TestRewritesKeepResults(t *testing.T) {
	for seed := range *queries {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
		sql := g.query(nil, 1+int(seed%2))
		q, err := Bind(sql)
		if err != nil {
			t.Fatalf("%s: %v", sql, err)
		}
		decorrelated, err := q.Decorrelate()
		if err != nil {
			t.Fatalf("%s: %v", sql, err)
		}
		in := &interpreter{env: q.Context.Env, tables: g.tables()}
		want, err := in.result(q.Root, q.Output)
		if err != nil {
			t.Fatalf("%s: %v", sql, err)
		}
		required := rules.Prune(q.Context, rules.FindKeys(q.Context, decorrelated), q.Output)
		for _, plan := range []logical.Node{required, rules.Normalize(q.Context, decorrelated, q.Output)} {
			var got []string
			if err = logical.Validate(plan); err == nil {
				got, err = in.result(plan, q.Output)
			}
			if err != nil || !slices.Equal(got, want) {
				t.Fatalf("seed %d: %s\nover %v\ngot %q (%v)\nwant %q\nfrom\n%s\nrewritten as\n%s",
					seed, sql, in.tables, got, err, want, logical.Format(q.Root), logical.Format(plan))
			}
		}
	}
}
