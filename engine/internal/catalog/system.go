package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"ddro/engine/config"
	"ddro/engine/run"
)

// A System is what a setting such as ddro.teacher names: one of BuiltIn, File, Run, Reference and Parts, or nothing.
type System struct {
	BuiltIn   string
	File      string // a TREC run file, as the setting spells it
	Run       *run.Run
	Reference bool     // sft: the model that the run starts from, which identifies the run already
	Parts     []System // of a name such as bm25+dense
	Key       string   // identifies a file's content, or a run
}

// System resolves a setting's value. A run goes by its ID, or by the name that it was imported under:
// other labels move with the settings, so they cannot be part of what identifies a run.
func (c *Catalog) System(setting, name string) (System, error) {
	return c.system(setting, name, c.list())
}

// system tries files and runs first, so that one that is called "dense" stays what it was. None may be called bm25.
func (c *Catalog) system(setting, name string, l *listing) (System, error) {
	if name == "" || strings.EqualFold(name, "bm25") {
		return System{BuiltIn: strings.ToLower(name)}, nil
	}
	digest, err := c.dir.Digest(setting, name)
	if !errors.Is(err, fs.ErrNotExist) && !c.dir.HasFolder(name) {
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
	if strings.EqualFold(name, string(run.SFT)) {
		return System{Reference: true}, nil
	}
	if parts, _ := config.SplitSystem(name); parts != nil {
		return c.compound(setting, parts, l)
	}
	if c.isBuiltIn(name) {
		return System{BuiltIn: strings.ToLower(name)}, nil
	}
	return System{}, fmt.Errorf("%w; name a TREC run file, a run's ID, an import, sft, or one of %s", err, strings.Join(c.builtIn, ", "))
}

func (c *Catalog) compound(setting string, parts []string, l *listing) (whole System, err error) {
	for _, name := range parts {
		part, err := c.system(setting, name, l)
		if err != nil {
			return System{}, err
		}
		whole.Parts = append(whole.Parts, part)
		whole.Key += part.Key
	}
	return whole, nil
}

// Runs lists the runs that a system is, or is made of.
func (s System) Runs() (runs []*run.Run) {
	if s.Run != nil {
		runs = append(runs, s.Run)
	}
	for _, part := range s.Parts {
		runs = append(runs, part.Runs()...)
	}
	return runs
}
