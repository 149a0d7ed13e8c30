package plantest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/joinsql/joinsql/types"
)

// generator writes random queries of two integer columns, p and q, whose results are determined.
type generator struct {
	*rand.Rand
	aliases int
}

func (g *generator) oneOf(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) tables() map[string][][]types.Value {
	tables := map[string][][]types.Value{}
	for _, name := range []string{"a", "b", "c"} {
		for range 1 + g.IntN(4) {
			values := []types.Value{types.NullOf(types.Int), types.NullOf(types.Int)}
			for i := range values {
				if n := g.Int64N(5); n < 4 {
					values[i] = types.IntValue(types.Int, n%3)
				}
			}
			tables[name] = append(tables[name], values)
		}
	}
	return tables
}

// scope is the columns that an expression may read: of its own FROM, and of the queries around it.
type scope struct{ own, outer []string }

func (s scope) all() []string { return slices.Concat(s.own, s.outer) }

func (g *generator) column(s scope) string {
	if len(s.outer) > 0 && g.IntN(4) == 0 {
		return g.oneOf(s.outer...)
	}
	return g.oneOf(s.own...)
}

func (g *generator) value(s scope, depth int) string {
	switch g.IntN(12) {
	case 0:
		return g.oneOf("0", "1", "2", "CAST(NULL AS INT)")
	case 1:
		return fmt.Sprintf("(%s + %s)", g.column(s), g.value(s, 0))
	case 2:
		return fmt.Sprintf("coalesce(%s, %s)", g.column(s), g.oneOf("0", "1", g.column(s)))
	case 3:
		return fmt.Sprintf("CASE WHEN %s THEN %s ELSE 1 END", g.condition(s, depth), g.column(s))
	case 4, 5:
		if depth > 0 {
			return "(" + g.scalar(s.all(), depth-1) + ")"
		}
	}
	return g.column(s)
}

func (g *generator) scalar(outer []string, depth int) string {
	from, s := g.from(outer, depth)
	if g.IntN(4) == 0 {
		return fmt.Sprintf("SELECT %s AS v FROM %s%s ORDER BY v DESC LIMIT 1", g.column(s), from, g.where(s, depth))
	}
	call := g.aggregate(s)
	return fmt.Sprintf("SELECT %s%s FROM %s%s%s", call, g.oneOf("", "", " + 1"), from, g.where(s, depth), g.oneOf("", "", "", " HAVING count(*) < 2"))
}

func (g *generator) aggregate(s scope) string {
	return fmt.Sprintf(g.oneOf("count(%s)", "count(DISTINCT %s)", "sum(%s)", "min(%s)", "max(%s)"), g.oneOf(s.own...))
}

func (g *generator) condition(s scope, depth int) string {
	switch choice := g.IntN(14); {
	case choice < 2:
		return fmt.Sprintf("(%s %s %s)", g.condition(s, depth), g.oneOf("AND", "AND", "OR"), g.condition(s, 0))
	case choice == 2:
		return fmt.Sprintf("NOT (%s)", g.condition(s, depth))
	case choice == 3:
		return g.column(s) + g.oneOf(" IS NULL", " IS NULL", " IS NOT NULL", " IN (0, 2)", " IN (1, NULL)")
	case choice < 6:
		return g.column(s) + g.oneOf(" = 1", " > 0", " < 2", " <> 0", " >= 0.5")
	case choice < 8 && depth > 0:
		return g.oneOf("", "NOT ") + "EXISTS (" + g.query(s.all(), depth-1) + ")"
	case choice < 10 && depth > 0:
		return fmt.Sprintf("%s %s (SELECT p FROM (%s))", g.column(s), g.oneOf("IN", "NOT IN"), g.query(s.all(), depth-1))
	case choice < 12 && len(s.outer) > 0:
		return g.oneOf(s.own...) + g.oneOf(" = ", " = ", " = ", " <=> ", " < ") + g.oneOf(s.outer...)
	}
	return g.oneOf(s.own...) + g.oneOf(" = ", " = ", " <=> ", " <= ", " <> ") + g.value(s, depth)
}

func (g *generator) where(s scope, depth int) string {
	if g.IntN(5) == 0 {
		return ""
	}
	return " WHERE " + g.condition(s, depth)
}

func (g *generator) relation(outer []string, depth int) (string, []string) {
	g.aliases++
	alias := fmt.Sprint("t", g.aliases)
	source := g.oneOf("a", "b", "c")
	if depth > 0 && g.IntN(3) == 0 {
		source = "(" + g.query(outer, depth-1) + ")"
	}
	return source + " " + alias + "(p, q)", []string{alias + ".p", alias + ".q"}
}

func (g *generator) from(outer []string, depth int) (string, scope) {
	from, own := g.relation(outer, depth)
	for range max(g.IntN(5)-2, 0) {
		kind := g.oneOf("INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI")
		right, columns := g.relation(outer, depth)
		if depth > 0 && (kind == "INNER" || kind == "LEFT") && g.IntN(3) == 0 {
			_, alias, _ := strings.Cut(columns[0], "t")
			right = fmt.Sprintf("LATERAL (%s) t%s(p, q)", g.query(slices.Concat(own, outer), depth-1), strings.TrimSuffix(alias, ".p"))
		}
		on := g.oneOf(own...) + g.oneOf(" = ", " = ", " = ", " <=> ", " < ") + g.oneOf(columns...)
		if g.IntN(3) == 0 {
			on += " AND " + g.condition(scope{slices.Concat(own, columns), outer}, 0)
		}
		from += fmt.Sprintf(" %s JOIN %s ON %s", kind, right, on)
		if !strings.HasPrefix(kind, "LEFT ") {
			own = slices.Concat(own, columns)
		}
	}
	return from, scope{own, outer}
}

func (g *generator) query(outer []string, depth int) string {
	choice := g.IntN(16)
	if choice < 2 && depth > 0 {
		operator := g.oneOf("UNION ALL", "UNION ALL", "UNION", "INTERSECT", "EXCEPT")
		return fmt.Sprintf("(%s) %s (%s)", g.query(outer, depth-1), operator, g.query(outer, depth-1))
	}
	if choice == 2 && depth > 0 {
		return fmt.Sprintf("WITH w AS (%s) SELECT l.p, r.q FROM w l JOIN w r ON l.q = r.p WHERE l.p > 0 AND r.%s < 2", g.query(outer, depth-1), g.oneOf("p", "q"))
	}
	from, s := g.from(outer, depth)
	if choice == 8 {
		similar := func() string { return fmt.Sprintf("(SELECT %s FROM %s%s)", g.aggregate(s), from, g.where(s, 0)) }
		return fmt.Sprintf("SELECT %s p, %s q", similar(), similar())
	}
	body, key := from+g.where(s, depth), g.oneOf(s.own...)
	switch choice {
	case 3, 4:
		return fmt.Sprintf("SELECT %s p, %s q FROM %s GROUP BY %s%s", key, g.aggregate(s), body, key, g.oneOf("", "", " WITH ROLLUP"))
	case 5:
		return fmt.Sprintf("SELECT %s p, %s q FROM %s", g.aggregate(s), g.aggregate(s), body)
	case 6:
		return fmt.Sprintf("SELECT %s p, sum(%s) OVER (PARTITION BY %s) q FROM %s", key, g.oneOf(s.own...), g.oneOf(s.own...), body)
	}
	query := fmt.Sprintf("SELECT %s%s p, %s q FROM %s", g.oneOf("", "", "", "DISTINCT "), g.value(s, depth), g.value(s, 0), body)
	if choice == 7 {
		query += " ORDER BY p, q LIMIT 2" + g.oneOf("", " OFFSET 1")
	}
	return query
}
