package catalog

import (
	"slices"
	"time"

	"ddro/engine/corpus"
	"ddro/engine/internal/cache"
	"ddro/engine/run"
)

// AdoptTaught makes a run that is its parent but for some queries that it was taught. It appears only
// once fill has written its checkpoint.
func (c *Catalog) AdoptTaught(parent *run.Run, taught corpus.Wordings, fill func(*run.Run) error) (*run.Run, error) {
	learnt := newLearntFile(taught)
	if err := learnt.store(c.dir); err != nil {
		return nil, err
	}
	m := run.Manifest{
		Name: string(run.Taught), Kind: run.Taught, Parent: parent.ID, Docids: parent.Docids, Learnt: learnt.name,
		Data: parent.Data, Settings: parent.Settings,
	}
	return c.adopt(m, cache.Key(parent.ID, time.Now().UnixNano())[:8], fill)
}

// Taught lists the taught runs, oldest first.
func (c *Catalog) Taught() []*run.Run {
	return slices.DeleteFunc(slices.Clone(c.list().runs), func(r *run.Run) bool { return r.Kind != run.Taught })
}
