package engine

import (
	"github.com/joinsql/joinsql/exec/pipeline"
	"github.com/joinsql/joinsql/internal/sqlerr"
	"github.com/joinsql/joinsql/parser/ast"
	"github.com/joinsql/joinsql/planner/explain"
	"github.com/joinsql/joinsql/planner/logical"
)

func (s *statement) explain(n *ast.Explain) error {
	if n.Mode == ast.ExplainCompare || n.Format != "" {
		return sqlerr.Unsupported.At(n.Span, "this form of EXPLAIN is not supported")
	}
	plan, err := s.explained(n)
	if err != nil {
		return err
	}
	q, err := s.optimize(plan)
	if err != nil {
		return err
	}
	in := explain.Input{
		Plan: plan, Optimized: q.Logical(), Executors: s.db.config.Executors,
		Cost: n.Mode == ast.ExplainCost, Extended: n.Mode == ast.ExplainExtended,
	}
	if n.Mode != ast.ExplainAnalyze {
		s.warnOfHints(q)
	} else if in.Profile, err = s.runStages(q, true, func(*pipeline.Query) pipeline.Emit { return discard }); err != nil {
		return err
	}
	in.Result, in.Verdicts, in.Changes = q.Result(), q.Verdicts(), q.Changes()
	return s.replyDocument("plan", explain.Text(in))
}

// explained binds the query that an EXPLAIN is about. Nothing is written.
func (s *statement) explained(n *ast.Explain) (*logical.Plan, error) {
	if q, ok := n.Statement.(*ast.Query); ok {
		return s.bind(q)
	}
	if n.Mode == ast.ExplainAnalyze || n.Mode == ast.ExplainCompare {
		return nil, sqlerr.Unsupported.At(n.Statement.Pos(), "EXPLAIN %s runs its statement, so it takes only a query", n.Mode)
	}
	return s.planOfWrite(n.Statement)
}
