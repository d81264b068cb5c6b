package engine

import (
	"fmt"
	"slices"

	"ddro/engine/run"
)

// Runs lists the workspace's runs, oldest first. One that cannot be read is reported in the error,
// and the others are still returned.
func (w *Workspace) Runs() ([]*run.Run, error) { return w.catalog.Runs() }

// Label is the shortest name that means this run today. "sft", "ddro" and "control" are the runs of
// today's settings; another is named by how it differs, as in "beta-0.2", or else by its ID.
func (w *Workspace) Label(r *run.Run) string { return w.catalog.Label(r) }

// Run finds a run by its label or its ID, either of which may end in run.LastSuffix.
// Where there is none, the error matches ErrNoCheckpoint if training would make it.
func (w *Workspace) Run(name string) (*run.Run, error) { return w.catalog.Run(name) }

// SeedGroups gathers runs that differ only in their seed, in the order of each group's first run.
func (w *Workspace) SeedGroups(runs []*run.Run) []run.SeedGroup { return w.catalog.SeedGroups(runs) }

// A Removal is the deleting of some runs, with those that depend on them.
type Removal struct {
	Runs       []*run.Run
	Dependents []*run.Run // which start from them, match their steps or were taught by them
	Bytes      int64      // that all of these hold
	// Apply deletes them all, or none if one is being trained.
	Apply func() error
}

// PlanRemoval finds what would go with the runs of these names. It deletes nothing.
func (w *Workspace) PlanRemoval(names ...string) (Removal, error) {
	var removal Removal
	for _, name := range names {
		r, err := w.Run(name)
		if err != nil {
			return removal, err
		}
		if r.IsLast() {
			return removal, fmt.Errorf("%s is a checkpoint, and only a whole run can be removed", name)
		}
		if !slices.ContainsFunc(removal.Runs, func(other *run.Run) bool { return other.ID == r.ID }) {
			removal.Runs = append(removal.Runs, r)
		}
	}
	removal.Dependents = w.catalog.Dependents(removal.Runs...)
	all := slices.Concat(removal.Runs, removal.Dependents)
	for _, r := range all {
		removal.Bytes += r.Size()
	}
	removal.Apply = func() error { return w.catalog.Remove(all...) }
	return removal, nil
}
