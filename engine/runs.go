package engine

import (
	"context"

	"ddro/engine/config"
	"ddro/engine/internal/catalog"
	"ddro/engine/internal/progress"
	"ddro/engine/internal/scheme"
	"ddro/engine/run"
)

// Progress is news of work that takes a while.
type Progress = progress.Update

// A SeedGroup is runs that differ only in their seed.
type SeedGroup = catalog.SeedGroup

type reporter = progress.Reporter

// Runs lists the workspace's runs, oldest first.
func (w *Workspace) Runs() ([]*run.Run, error) { return w.catalog.Runs() }

// Label is the shortest name that means this run today.
func (w *Workspace) Label(r *run.Run) string { return w.catalog.Label(r) }

// Run finds a run by its label or its ID.
func (w *Workspace) Run(name string) (*run.Run, error) { return w.catalog.Run(name) }

// SeedGroups gathers runs that differ only in their seed.
func (w *Workspace) SeedGroups(runs []*run.Run) []SeedGroup { return w.catalog.SeedGroups(runs) }

func (w *Workspace) modelFolder(ctx context.Context, name string, report reporter) (string, error) {
	return w.folder().Model(ctx, name, report)
}

func (w *Workspace) file(ctx context.Context, name string, report reporter) (string, error) {
	return w.folder().File(ctx, name, report)
}

func embedsWithTU(c config.Config) bool { _, needed := scheme.EncoderRun(c); return needed }

func asTU(c config.Config) config.Config { c, _ = scheme.EncoderRun(c); return c }
