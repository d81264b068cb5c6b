package app

import (
	"ddro/app/internal/jobs"
	"ddro/views"
	"ddro/views/compare"
	"ddro/views/data"
	"ddro/views/explore"
	"ddro/views/train"
	"ddro/views/tune"
)

// tabs are the panes, in the order of their keys. A new pane is a package under views, a file in
// internal/jobs, and a line in this table.
var tabs = []tab{
	pane("Train", train.New, func(b *backend) []jobs.Job {
		return append(jobs.Train(b.workspace, b.changed), jobs.Update(b.workspace.Updating(), b.workspace.Teaching(), b.changed)...)
	}),
	pane("Explore", explore.New, func(b *backend) []jobs.Job {
		return append(jobs.Explore(b.workspace), jobs.Teach(b.workspace, b.workspace.Teaching(), b.changed)...)
	}),
	pane("Compare", compare.New, func(b *backend) []jobs.Job { return jobs.Compare(b.workspace) }),
	pane("Tune", tune.New, func(b *backend) []jobs.Job { return jobs.Tune(b.workspace, b.trainer.Train, b.changed) }),
	pane("Data", data.New, func(b *backend) []jobs.Job { return jobs.Data(b.workspace) }),
}

type tab struct {
	name string
	open func(*views.World) views.Pane
	jobs func(*backend) []jobs.Job // any pane may ask for them
}

func pane[P views.Pane](name string, open func(*views.World) P, itsJobs func(*backend) []jobs.Job) tab {
	return tab{name, func(w *views.World) views.Pane { return open(w) }, itsJobs}
}
