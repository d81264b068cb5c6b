package train

import (
	"fmt"
	"slices"

	"ddro/engine/run"
	"ddro/views"
	"ddro/views/layout"
)

// Update asks for the runs that carry today's over to the documents as they now are, as a []string of IDs.
type Update struct{}

// Measure asks how a finished update differs from the run that it carries over, as an Updated.
type Measure struct{ ID string }

// TeachAgain asks for any feedback to be taught to the update of the run that it corrected, as a Retaught.
type TeachAgain struct{}

// Retaught counts the feedback that is met. There is none if nothing had been taught.
type Retaught struct {
	Parent  string
	Met, Of int
}

func (r Retaught) say() views.Intent {
	if r.Of == 0 {
		return nil
	}
	return views.Say{Text: fmt.Sprintf("The feedback was taught to the new %s: %d of %d met", r.Parent, r.Met, r.Of)}
}

// Updated keeps the queries for old documents apart from those for new ones, so that forgetting shows.
type Updated struct {
	Changes       string
	Old, New      Shift
	Found, Probed int // new documents that come first for some words of their own, and those tried
}

// A Shift is the MRR@10 of some dev queries.
type Shift struct {
	Queries       int
	Before, After float64
}

func (p *Pane) canUpdate() bool {
	outdated := func(r views.Run) bool { return r.Today() && r.Outdated != "" && r.State == run.Done }
	return !p.world.Working && !p.training() && slices.ContainsFunc(p.world.Runs, outdated)
}

// teachAgain follows the updates that were started here, once they are all done.
func (p *Pane) teachAgain() views.Intent {
	unfinished := func(id string) bool {
		r, ok := p.world.Find(id)
		return !ok || r.State != run.Done
	}
	if len(p.updates) == 0 || slices.ContainsFunc(p.updates, unfinished) {
		return nil
	}
	p.updates = nil
	return TeachAgain{}
}

// measureUpdate asks for the report of the selected run, once, if that is a finished update.
func (p *Pane) measureUpdate() views.Intent {
	r, ok := p.selected()
	if !ok || r.Run.Updates == "" || r.State != run.Done || r.Outdated != "" || r.Run.ID == p.measured.ID {
		return nil
	}
	if _, remains := p.world.Find(r.Run.Updates); !remains {
		return nil
	}
	p.measured, p.updated = Measure{r.Run.ID}, nil
	return p.measured
}

// updateOutcome says what a finished update did.
func (p *Pane) updateOutcome(r views.Run) string {
	u := p.updated
	if u == nil || r.Run.ID != p.measured.ID {
		return "It carries " + r.Run.Updates + " over to other documents."
	}
	text := ""
	for i, s := range []Shift{u.Old, u.New} {
		if s.Queries > 0 {
			text += fmt.Sprintf("%s documents: dev MRR@10 %s → %s. ", []string{"Old", "New"}[i], layout.Metric(s.Before), layout.Metric(s.After))
		}
	}
	if u.Probed > 0 {
		text += fmt.Sprintf("%d of %d new ones come first for their own words. ", u.Found, u.Probed)
	}
	return text + "Changed: " + u.Changes + "."
}
