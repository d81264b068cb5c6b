package app

import (
	"ddro/views"
	"ddro/views/compare"
	"ddro/views/data"
	"ddro/views/explore"
	"ddro/views/train"
	"ddro/views/tune"
)

// tabs are the panes, in the order of their keys. A new pane is a package under views, a file of
// jobs here, and a line in this table.
var tabs = []tab{
	pane("Train", train.New, nil),
	pane("Explore", explore.New, exploreJobs),
	pane("Compare", compare.New, compareJobs),
	pane("Tune", tune.New, tuneJobs),
	pane("Data", data.New, dataJobs),
}

type tab struct {
	name string
	open func(*views.World) views.Pane
	jobs []job // any pane may ask for them
}

func pane[P views.Pane](name string, open func(*views.World) P, jobs []job) tab {
	return tab{name, func(w *views.World) views.Pane { return open(w) }, jobs}
}
