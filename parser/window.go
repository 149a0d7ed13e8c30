package parser

import "github.com/joinsql/joinsql/parser/ast"

// windowClause adds the definitions of a WINDOW clause, if one comes next, to a block.
func (p *parser) windowClause(block *ast.Select) {
	if !p.accept("WINDOW") {
		return
	}
	block.Windows = append(block.Windows, commaList(p, p.namedWindow)...)
	seen := map[string]bool{}
	for _, w := range block.Windows {
		if repeats(seen, w.Name.Name) {
			p.fail(duplicateWindow.At(w.Name.Span, "the window %s is defined twice", ast.QuoteName(w.Name.Name)))
		}
	}
}

func (p *parser) namedWindow() ast.NamedWindow {
	name := p.ident()
	p.expect("AS")
	return ast.NamedWindow{Name: name, Window: p.window()}
}

// window reads what follows OVER.
func (p *parser) window() *ast.Window {
	first := p.peek(0)
	w := &ast.Window{}
	switch {
	case !p.accept("("):
		w.Ref = p.ident()
	case p.peek(0).isName() && p.peek(1).key == ")":
		w.Ref = p.ident()
		p.expect(")")
	default:
		p.windowSpec(w)
		p.expect(")")
	}
	w.At = p.from(first)
	return w
}

func (p *parser) windowSpec(w *ast.Window) {
	if p.acceptOne("PARTITION", "DISTRIBUTE", "CLUSTER") != "" {
		p.expect("BY")
		w.PartitionBy = p.expressions()
	}
	if p.acceptOne("ORDER", "SORT") != "" {
		p.expect("BY")
		w.OrderBy = p.sortItems()
	}
	unit := p.acceptOne("ROWS", "RANGE")
	if unit == "" {
		return
	}
	between := p.accept("BETWEEN")
	w.Frame = &ast.Frame{Range: unit == "RANGE", Start: p.bound(), End: ast.Bound{Kind: ast.CurrentRow}}
	if between {
		p.expect("AND")
		w.Frame.End = p.bound()
	}
}

func (p *parser) bound() ast.Bound {
	switch {
	case p.accept("CURRENT", "ROW"):
		return ast.Bound{Kind: ast.CurrentRow}
	case p.accept("UNBOUNDED", "PRECEDING"):
		return ast.Bound{Kind: ast.UnboundedPreceding}
	case p.accept("UNBOUNDED", "FOLLOWING"):
		return ast.Bound{Kind: ast.UnboundedFollowing}
	}
	bound := ast.Bound{Kind: ast.Preceding, Offset: p.expression()}
	if p.expectOne("PRECEDING", "FOLLOWING") == "FOLLOWING" {
		bound.Kind = ast.Following
	}
	return bound
}
