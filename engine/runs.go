package engine

import "ddro/engine/run"

// Runs lists the workspace's runs, oldest first. One that cannot be read is reported in the error,
// and the others are still returned.
func (w *Workspace) Runs() ([]*run.Run, error) { return w.catalog.Runs() }

// Label is the shortest name that means this run today. "sft", "ddro" and "control" are the runs of
// today's settings; another is named by how it differs, as in "beta-0.2", or else by its ID.
func (w *Workspace) Label(r *run.Run) string { return w.catalog.Label(r) }

// Run finds a run by its label or its ID. Where there is none, the error matches ErrNoCheckpoint if
// training would make it.
func (w *Workspace) Run(name string) (*run.Run, error) { return w.catalog.Run(name) }

// SeedGroups gathers runs that differ only in their seed, in the order of each group's first run.
func (w *Workspace) SeedGroups(runs []*run.Run) []SeedGroup { return w.catalog.SeedGroups(runs) }
