package engine

import (
	"github.com/joinsql/joinsql/catalog"
	"github.com/joinsql/joinsql/exec/pipeline"
	"github.com/joinsql/joinsql/internal/sqlerr"
	"github.com/joinsql/joinsql/parser/ast"
	"github.com/joinsql/joinsql/planner"
	"github.com/joinsql/joinsql/planner/logical"
	"github.com/joinsql/joinsql/storage/memory"
	"github.com/joinsql/joinsql/vector"
)

// planOfWrite binds the query of a statement that stores rows, for EXPLAIN.
func (s *statement) planOfWrite(parsed ast.Statement) (*logical.Plan, error) {
	switch n := parsed.(type) {
	case *ast.Insert:
		return s.bindInsert(n)
	case *ast.CreateTable:
		if n.Query != nil {
			return s.bind(n.Query)
		}
	}
	return nil, sqlerr.Unsupported.At(parsed.Pos(), "this statement has no plan to explain")
}

func (s *statement) bindInsert(n *ast.Insert) (*logical.Plan, error) {
	if n.Table == nil || n.Partition != nil {
		return nil, sqlerr.Unsupported.At(n.Span, "INSERT into a directory or a partition is not supported")
	}
	r, err := s.Relation(s.ctx, n.Table.Parts, "")
	if err != nil {
		return nil, sqlerr.Place(err, n.Table.Span)
	}
	if _, err := writable(r, n.Table); err != nil {
		return nil, err
	}
	plan, err := s.bind(n.Query)
	if err != nil {
		return nil, err
	}
	target := planner.Target{Name: r.Name, Columns: r.Table.Schema(), List: n.Columns, ByName: n.ByName, Span: n.Table.Span}
	return planner.Store(s.binder(), plan, target)
}

func writable(r *catalog.Relation, name *ast.Name) (*memory.Table, error) {
	if r != nil {
		if table, ok := r.Table.(*memory.Table); ok {
			return table, nil
		}
	}
	return nil, sqlerr.Unsupported.At(name.Span, "%s cannot be written to", name.Last())
}

func (s *statement) insert(n *ast.Insert) error {
	plan, err := s.bindInsert(n)
	if err != nil {
		return err
	}
	batches, err := s.collect(plan)
	if err != nil {
		return err
	}
	return s.namespaceOf(n.Table).change(n.Table.Last(), func(old *catalog.Relation) (*catalog.Relation, error) {
		table, err := writable(old, n.Table)
		if err != nil {
			return nil, err
		}
		if n.Overwrite {
			table = memory.NewTable(table.Schema())
		}
		return &catalog.Relation{Database: old.Database, Name: old.Name, Table: table.Append(batches)}, nil
	})
}

// collect runs a plan and returns its rows, in order.
func (s *statement) collect(plan *logical.Plan) (batches []*vector.Batch, err error) {
	err = s.run(plan, func(query *pipeline.Query) pipeline.Emit {
		return pipeline.Ordered(query, func(_ *pipeline.Executor, b *vector.Batch) error {
			batches = append(batches, b.Clone())
			s.wrote(int64(b.Len))
			return nil
		})
	})
	return batches, err
}
