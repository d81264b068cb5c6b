package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"ddro/engine/run"
)

// A System is what a setting such as ddro.teacher names: one of BuiltIn, File and Run, or nothing.
type System struct {
	BuiltIn string
	File    string // a TREC run file, as the setting spells it
	Run     *run.Run
	Key     string // identifies a file's content, or a run
}

// System resolves a setting's value. A run goes by its ID, or by the name that it was imported under:
// other labels move with the settings, so they cannot be part of what identifies a run.
func (c *Catalog) System(setting, name string) (System, error) {
	return c.system(setting, name, c.list())
}

func (c *Catalog) system(setting, name string, l *listing) (System, error) {
	if name == "" || c.isBuiltIn(name) {
		return System{BuiltIn: strings.ToLower(name)}, nil
	}
	digest, err := c.dir.Digest(setting, name)
	if !errors.Is(err, fs.ErrNotExist) {
		return System{File: name, Key: digest}, err
	}
	if id, last := run.CutLast(name); last && l.withID(id) != nil {
		return System{Run: l.withID(id).AtLast(), Key: name}, nil
	}
	for _, r := range slices.Backward(l.runs) {
		if r.ID == name || !r.Kind.TrainedHere() && r.Name == name {
			return System{Run: r, Key: r.ID}, nil
		}
	}
	return System{}, fmt.Errorf("%w; name a TREC run file, a run's ID, an import, or one of %s", err, strings.Join(c.builtIn, ", "))
}
