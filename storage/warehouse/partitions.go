package warehouse

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joinsql/joinsql/internal/sqlerr"
	"github.com/joinsql/joinsql/storage"
	"github.com/joinsql/joinsql/types"
)

// Classes of errors in changes to partitions.
const (
	PartitionExists   sqlerr.Class = "PARTITIONS_ALREADY_EXIST"
	PartitionNotFound sqlerr.Class = "PARTITIONS_NOT_FOUND"
)

// Partitions returns those partitions of a table that the selection picks.
func (c *Change) Partitions(seen *Definition, selection Selection) ([]Partition, error) {
	d, err := c.latest(seen)
	if err != nil {
		return nil, err
	}
	visible, err := c.visible(d)
	return selection.filter(visible), err
}

// AddPartition adds a partition, in the given folder or with "" in its own.
func (c *Change) AddPartition(seen *Definition, values []types.Value, folder string) error {
	d, err := c.latest(seen)
	if err != nil {
		return err
	}
	visible, err := c.visible(d)
	if err != nil {
		return err
	}
	if err := storage.CheckPartition(Fields(seen.PartitionedBy), values, c.t.a.zone); err != nil {
		return err
	}
	name := seen.PartitionName(values, c.t.a.zone)
	// The folders of an external table are found without being added, so adding one is no mistake.
	if slices.ContainsFunc(visible, func(p Partition) bool { return p.Name == name }) {
		if seen.External && d.definition.Placed[name] == "" && (folder == "" || folder == seen.partitionFolder(name)) {
			return nil
		}
		return PartitionExists.New("%s already has the partition %s", seen.Name, name)
	}
	edited := d.edit()
	if folder != "" && folder != edited.partitionFolder(name) {
		if err := c.w.checkOutsideCatalog(folder); err != nil {
			return err
		}
		edited.Placed[name] = folder
	}
	c.addFolder(d, Partition{Name: name, Values: values, Folder: edited.partitionFolder(name)})
	return c.checkCase(d)
}

// addFolder makes sure that a partition exists, and notes the files that the change gives it.
func (c *Change) addFolder(d *draft, p Partition) {
	c.makeFolder(p.Folder)
	delete(d.edit().Dropped, p.Name)
	d.partitions = append(d.partitions, p)
}

// checkCase refuses partitions that differ only in letter case where they would share a folder.
func (c *Change) checkCase(d *draft) error {
	if len(d.definition.PartitionedBy) == 0 || !present(filepath.Join(c.w.root, strings.ToUpper(metaFolder))) {
		return nil
	}
	all, err := c.list(d)
	spellings := map[string]string{}
	for _, p := range all {
		for name := p.Name; name != "."; name = path.Dir(name) {
			if other := spellings[strings.ToLower(name)]; other != "" && other != name {
				return sqlerr.Unsupported.New("this file system cannot tell the partition %s from %s", name, other)
			}
			spellings[strings.ToLower(name)] = name
		}
	}
	return err
}

// DropPartitions removes some partitions that Partitions returned. Their files are
// deleted only if they are in the folder of a managed table.
func (c *Change) DropPartitions(seen *Definition, partitions []Partition) error {
	d, err := c.latest(seen)
	if err != nil {
		return err
	}
	edited, dropped := d.edit(), map[string]bool{}
	for _, p := range partitions {
		switch dropped[p.Name] = true; {
		case edited.External:
			edited.Dropped[p.Name] = true
		case edited.Placed[p.Name] == "":
			if err := c.checkNotShared(seen.Name, p.Folder); err != nil {
				return err
			}
			if err := c.retire(p.Folder, edited.Folder); err != nil {
				return err
			}
			c.removeIfEmptied(filepath.Dir(p.Folder), edited.Folder)
		}
		delete(edited.Placed, p.Name)
	}
	d.partitions = slices.DeleteFunc(d.partitions, func(p Partition) bool { return dropped[p.Name] })
	return nil
}

// RecoverPartitions brings back the dropped partitions whose folders remain, forgets
// those placed in folders that are gone, or does both.
func (c *Change) RecoverPartitions(seen *Definition, add, drop bool) error {
	return c.Alter(seen, func(d *Definition) {
		if add {
			clear(d.Dropped)
		}
		for name, folder := range d.Placed {
			if drop && !present(folder) {
				delete(d.Placed, name)
			}
		}
	})
}

// Truncate removes the files of the partitions that the selection picks, which remain.
// magic is as in Overwrite.
func (c *Change) Truncate(seen *Definition, selection Selection, magic string) error {
	d, err := c.latest(seen)
	if err != nil {
		return err
	}
	_, err = c.empty(d, magic, func(p Partition) bool { return selection.matches(p) && !d.definition.Dropped[p.Name] })
	return err
}

// empty retires the data files of some partitions, and returns those as they were.
func (c *Change) empty(d *draft, magic string, picked func(Partition) bool) (emptied []Partition, err error) {
	all, err := c.list(d)
	if err != nil {
		return nil, err
	}
	edited, remaining := d.edit(), 0
	for i, p := range all {
		if !picked(p) {
			remaining += len(p.Files)
			continue
		}
		if edited.External || edited.Placed[p.Name] != "" {
			if err := checkMagic(p.Files, magic); err != nil {
				return nil, err
			}
		}
		for _, file := range p.Files {
			delete(edited.Checked, p.fingerprint(file))
			if err := c.retireFile(file, edited.near(p.Name)); err != nil {
				return nil, err
			}
		}
		emptied, all[i].Files = append(emptied, p), nil
	}
	if remaining == 0 {
		edited.Stats = &Stats{}
	}
	return emptied, nil
}

// near returns a folder that is on the file system of a partition, and outlasts it.
func (d *Definition) near(partition string) string {
	if folder, ok := d.Placed[partition]; ok {
		return folder
	}
	return d.Folder
}

// retireFile retires a data file, and the checksum that Hadoop keeps beside it.
func (c *Change) retireFile(file *storage.File, near string) error {
	if sum := filepath.Join(filepath.Dir(file.Path), "."+filepath.Base(file.Path)+".crc"); present(sum) {
		if err := c.retire(sum, near); err != nil {
			return err
		}
	}
	return c.retire(file.Path, near)
}
