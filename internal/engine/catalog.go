package engine

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/joinsql/joinsql/catalog"
	"github.com/joinsql/joinsql/internal/sqlerr"
)

// namespace holds relations by their lower-case names.
type namespace struct {
	mu        sync.Mutex
	relations map[string]*catalog.Relation
}

func newNamespace() *namespace { return &namespace{relations: map[string]*catalog.Relation{}} }

func (n *namespace) get(name string) *catalog.Relation {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.relations[strings.ToLower(name)]
}

// change replaces the relation of a name, which may be nil, in one step. A nil result drops it.
func (n *namespace) change(name string, f func(old *catalog.Relation) (*catalog.Relation, error)) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	name = strings.ToLower(name)
	next, err := f(n.relations[name])
	if err != nil {
		return err
	}
	if n.relations[name] = next; next == nil {
		delete(n.relations, name)
	}
	return nil
}

func (n *namespace) names() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Sorted(maps.Keys(n.relations))
}

// Register makes a table readable in every session, until the database is closed.
func (db *Database) Register(name string, table catalog.Table) error {
	return db.catalog.change(name, func(old *catalog.Relation) (*catalog.Relation, error) {
		if old != nil {
			return nil, alreadyExists.New("there is already a table or view named %s", name)
		}
		return &catalog.Relation{Name: name, Table: table}, nil
	})
}

// TableNames returns the tables and views that a name of one part can refer to.
func (s *Session) TableNames() []string { return append(s.temporary.names(), s.db.catalog.names()...) }

// Relation implements catalog.Resolver.
func (s *statement) Relation(ctx context.Context, name []string, _ string) (*catalog.Relation, error) {
	key := strings.Join(name, "\x00")
	if r := s.relations[key]; r != nil {
		return r, nil
	}
	r, err := s.find(ctx, name)
	if err != nil {
		return nil, err
	}
	if s.relations == nil {
		s.relations = map[string]*catalog.Relation{}
	}
	s.relations[key] = r
	return r, nil
}

func (s *statement) find(ctx context.Context, name []string) (*catalog.Relation, error) {
	last := name[len(name)-1]
	if len(name) == 2 && strings.EqualFold(name[0], "parquet") {
		table, err := openFiles(ctx, last)
		return &catalog.Relation{Name: last, Table: table}, err
	}
	if r := s.session.temporary.get(last); r != nil && len(name) == 1 {
		return r, nil
	}
	if r := s.db.catalog.get(last); r != nil && (len(name) == 1 || strings.EqualFold(name[0], defaultDatabase)) {
		return r, nil
	}
	return nil, sqlerr.TableNotFound.New("there is no table or view named %s", strings.Join(name, ".")).
		Suggest(last, s.session.TableNames())
}
