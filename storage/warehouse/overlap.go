package warehouse

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/joinsql/joinsql/internal/sqlerr"
)

// tables returns the tables of every database as the change has left them so far. It passes
// over a definition that cannot be read, which must not stop changes to other tables.
func (c *Change) tables() (all []*Definition) {
	databases, _ := os.ReadDir(c.w.meta(databaseFolder))
	for _, database := range databases {
		names, _ := jsonFiles(c.w.meta(databaseFolder, database.Name()))
		for _, table := range names {
			if d, _ := c.peek(Name{database.Name(), table}); d != nil && d.View == nil {
				all = append(all, d)
			}
		}
	}
	return all
}

// peek is Definition without a draft.
func (c *Change) peek(name Name) (*Definition, error) {
	if d := c.drafts[name]; d != nil {
		return d.definition, nil
	}
	return c.w.definition(name)
}

// location is a folder that a table reads but does not own.
type location struct {
	table  Name
	folder string // with links resolved
}

func (d *Definition) locations() (list []location) {
	folders := slices.Sorted(maps.Values(d.Placed))
	if d.External {
		folders = append(folders, d.Folder)
	}
	for _, folder := range folders {
		list = append(list, location{d.Name, resolved(folder)})
	}
	return list
}

// resolved follows the links in as much of a path as exists.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	} else if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return path
}

// checkNotShared refuses to delete or move a folder of a managed table while another table's LOCATION lies in it.
func (c *Change) checkNotShared(owner Name, folder string) error {
	if !c.located {
		for _, d := range c.tables() {
			c.locations = append(c.locations, d.locations()...)
		}
		c.located = true
	}
	if len(c.locations) == 0 {
		return nil
	}
	folder = resolved(folder)
	for _, l := range c.locations {
		if _, inside := within(folder, l.folder); inside && l.table != owner && !c.dropping[l.table] {
			return sharedFolder(l, owner).WithHint("Drop %s first", l.table)
		}
	}
	return nil
}

func sharedFolder(l location, owner Name) *sqlerr.Error {
	return LocationInUse.New("%s would lose its files in %s, which belongs to %s", l.table, l.folder, owner)
}

// checkOutsideTables refuses a folder that is, or lies in, that of a managed table.
func (c *Change) checkOutsideTables(folder string) error {
	target := resolved(folder)
	for _, d := range c.tables() {
		if d.External {
			continue
		}
		if _, inside := within(resolved(d.Folder), target); inside {
			return LocationInUse.New("%s belongs to the table %s", folder, d.Name)
		}
	}
	return nil
}

// checkOutsideCatalog refuses a folder in which an overwrite could delete the catalog's own files.
func (w *Warehouse) checkOutsideCatalog(folder string) error {
	if _, inside := within(resolved(w.meta()), resolved(folder)); inside {
		return LocationInUse.New("%s is within the catalog", folder)
	}
	return nil
}
