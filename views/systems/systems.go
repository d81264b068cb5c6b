// Package systems names, describes and lists what a pane can search with: the runs, and the baselines.
package systems

import (
	"fmt"
	"slices"
	"strings"

	"ddro/engine/config"
	"ddro/engine/run"
	"ddro/internal/table"
	"ddro/views"
	"ddro/views/layout"
	"ddro/views/theme"
)

// BM25 is the baseline that is shown until the user chooses another.
const BM25 = "bm25"

// Ready gives the first of some runs that can be searched, else the newest that can, else BM25.
func Ready(world *views.World, labels ...string) string {
	for _, label := range labels {
		if r, ok := world.Find(label); ok && r.Saved {
			return label
		}
	}
	for _, r := range slices.Backward(world.Runs) {
		if r.Saved && r.Run.Kind.HasModel() {
			return r.Label
		}
	}
	return BM25
}

// Checkpoint names what a system would be searched with now. When it changes, results are stale.
type Checkpoint struct {
	System, Run string
	Step        int
	Saved       bool
	Settings    config.Search
}

// Current gives a system's checkpoint.
func Current(world *views.World, system string) Checkpoint {
	if r, ok := world.Find(system); ok {
		return Checkpoint{system, r.Run.ID, r.BestStep, r.Saved, world.Config.Search}
	}
	return Checkpoint{System: system, Saved: world.IsBaseline(system)}
}

// Generative reports whether a system is a model, and so has beams and token probabilities.
func Generative(world *views.World, system string) bool {
	r, ok := world.Find(system)
	return ok && r.Run.Kind.HasModel()
}

// Tag names a system in its ink.
func Tag(world *views.World, system string) string { return world.Ink(system).Tag(table.Plain(system)) }

// Describe names a system in its ink, with the step of its checkpoint.
func Describe(world *views.World, c Checkpoint) string {
	text := Tag(world, c.System)
	if r, ok := world.Find(c.System); ok && c.Saved && r.Run.Kind.TrainedHere() {
		text += theme.Dim.Paint(" " + age(r, c.Step))
		if r.State == run.Running {
			text += theme.Warn.Paint(" so far")
		}
	}
	if r, ok := world.Find(c.System); ok && r.Outdated != "" {
		text += theme.Warn.Paint(" outdated")
	}
	return text
}

// age gives a checkpoint's step. An update's would leave out those of the run that it carries over.
func age(r views.Run, step int) string {
	if r.Run.Updates != "" {
		return "updated"
	}
	return "step " + layout.Count(step)
}

// Menu lists the systems that can be searched.
func Menu(world *views.World, title, current string, choose func(system string) views.Intent) views.Menu {
	menu := views.Menu{Title: title, Filter: len(world.Runs) > 12}
	add := func(system, aside string) {
		if system == current {
			menu.Index = len(menu.Items)
		}
		menu.Items = append(menu.Items, views.Item{Label: Tag(world, system), Aside: aside, Do: func() views.Intent { return choose(system) }})
	}
	for _, r := range world.Runs {
		if !r.Saved {
			continue
		}
		aside := string(r.Run.Kind)
		if best, ok := r.Best(); ok {
			aside = fmt.Sprintf("%s · %s · dev MRR@10 %s", r.State, age(r, r.BestStep), layout.Metric(best.Value))
		}
		if parent, ok := world.Find(r.Run.Parent); ok && r.Run.Kind == run.Taught {
			aside = table.Plain(parent.Label) + ", with your feedback"
		}
		if r.Outdated != "" {
			aside = "outdated · " + strings.TrimPrefix(aside, run.Done.String()+" · ")
		}
		add(r.Label, aside)
		if last, ok := r.Last(run.DevMRR); ok && r.LastStep > r.BestStep {
			aside = "its last checkpoint · step " + layout.Count(r.LastStep)
			if last.Step == r.LastStep {
				aside += " · dev MRR@10 " + layout.Metric(last.Value)
			}
			add(r.Label+run.LastSuffix, aside)
		}
	}
	for _, name := range guidedNames(world, current) {
		add(name, "the model, with a guide for its beam")
	}
	for _, name := range world.Baselines {
		if _, imported := world.Find(name); !imported {
			add(name, "needs no run")
		}
	}
	return menu
}

// NotReady fills a box that needs a run which has no checkpoint yet.
func NotReady(w, h int, world *views.World, system string) []string {
	r, training := world.Training()
	switch {
	case !training:
		return layout.Empty(w, h, table.Plain(system)+" has not been trained.", "Start it in Train: `1`, then `r`.")
	case r.Label == system:
		return layout.Loading(w, h, system+" is training", r.Step, r.Total, "It appears here at its first checkpoint.")
	}
	return layout.Loading(w, h, r.Label+" is training", r.Step, r.Total, table.Plain(system)+" comes later, and then appears here.")
}
