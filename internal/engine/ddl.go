package engine

import (
	"github.com/joinsql/joinsql/catalog"
	"github.com/joinsql/joinsql/internal/sqlerr"
	"github.com/joinsql/joinsql/parser/ast"
	"github.com/joinsql/joinsql/storage/memory"
	"github.com/joinsql/joinsql/types"
)

const alreadyExists sqlerr.Class = "TABLE_OR_VIEW_ALREADY_EXISTS"

// catalogStatement runs a statement that reads or changes the catalog.
func (s *statement) catalogStatement(parsed ast.Statement) error {
	switch n := parsed.(type) {
	case *ast.CreateTable:
		return s.createTable(n)
	case *ast.CreateView:
		return s.createView(n)
	case *ast.Insert:
		return s.insert(n)
	case *ast.Drop:
		if n.Kind == ast.TableObject || n.Kind == ast.ViewObject {
			return s.drop(n)
		}
	}
	return sqlerr.Unsupported.At(parsed.Pos(), "this statement is not supported")
}

func (s *statement) createTable(n *ast.CreateTable) error {
	if n.Like != nil || n.Location != "" || n.PartitionedBy != nil {
		return sqlerr.Unsupported.At(n.Span, "LIKE, LOCATION and PARTITIONED BY are not supported")
	}
	var columns []types.Field
	for _, c := range n.Columns {
		columns = append(columns, types.Field{Name: c.Name, Type: c.Type})
	}
	table := memory.NewTable(columns)
	if n.Query != nil {
		plan, err := s.bind(n.Query)
		if err != nil {
			return err
		}
		table = memory.NewTable(columnsOf(plan))
		batches, err := s.collect(plan)
		if err != nil {
			return err
		}
		table = table.Append(batches)
	}
	return s.create(n.Name, &catalog.Relation{Table: table}, n.Temporary, n.OrReplace, n.IfNotExists)
}

func (s *statement) createView(n *ast.CreateView) error {
	plan, err := s.bind(n.Query)
	if err != nil {
		return err
	}
	view := &catalog.View{SQL: n.Text, Columns: plan.Names}
	if n.Columns != nil {
		view.Columns = ast.Names(n.Columns)
	}
	return s.create(n.Name, &catalog.Relation{View: view}, n.Temporary, n.OrReplace, n.IfNotExists)
}

func (s *statement) create(name *ast.Name, r *catalog.Relation, temporary, replace, ifNotExists bool) error {
	r.Name = name.Last()
	space := s.session.temporary
	if !temporary {
		space, r.Database = s.db.catalog, defaultDatabase
	}
	return space.change(r.Name, func(old *catalog.Relation) (*catalog.Relation, error) {
		switch {
		case old == nil || replace:
			return r, nil
		case ifNotExists:
			return old, nil
		}
		return nil, alreadyExists.At(name.Span, "there is already a table or view named %s", r.Name)
	})
}

func (s *statement) namespaceOf(name *ast.Name) *namespace {
	if len(name.Parts) == 1 && s.session.temporary.get(name.Last()) != nil {
		return s.session.temporary
	}
	return s.db.catalog
}

func (s *statement) drop(n *ast.Drop) error {
	return s.namespaceOf(n.Name).change(n.Name.Last(), func(old *catalog.Relation) (*catalog.Relation, error) {
		if old == nil && !n.IfExists {
			return nil, sqlerr.TableNotFound.At(n.Name.Span, "there is no table or view named %s", n.Name.Last())
		}
		return nil, nil
	})
}
