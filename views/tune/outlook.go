package tune

import (
	"fmt"
	"slices"
	"time"

	"ddro/engine/run"
	"ddro/views"
	"ddro/views/layout"
	"ddro/views/theme"
)

// outlook is what is left to do of the form's trials.
type outlook struct {
	basis        string // the state of things that it was worked out for
	left, queued int    // trials that are not finished, and those of them that are under way
	takes        time.Duration
}

// estimate renews the outlook, and asks for its time, if the form or the runs' states have changed.
func (f *form) estimate(arms []arm) views.Intent {
	basis := fmt.Sprint(f.typed, f.world.Config.DDRO, f.world.Config.Seed)
	for _, a := range arms {
		basis += fmt.Sprint(" ", len(a.finished()), len(a.where(views.Run.Active)))
	}
	if basis == f.basis {
		return nil
	}
	var left [][]string
	f.basis, f.queued = basis, 0
	for _, trial := range f.trials() {
		r, found := f.find(arms, trial)
		if !found || r.State != run.Done {
			left = append(left, trial)
		}
		if found && r.Active() {
			f.queued++
		}
	}
	f.left = len(left)
	return Estimate{left}
}

// find returns the run that a trial would be.
func (f *form) find(arms []arm, trial []string) (views.Run, bool) {
	wanted, _ := f.world.Config.With(trial...)
	for _, a := range arms {
		i := slices.IndexFunc(a.runs, func(r views.Run) bool { return r.Run.Settings.Seed == wanted.Seed })
		if i >= 0 && a.kind == run.DDRO && a.settings().DDRO == wanted.DDRO {
			return a.runs[i], true
		}
	}
	return views.Run{}, false
}

// summary says what r would do.
func (f *form) summary() string {
	trials, takes := fmt.Sprintf("%d trials", f.left), ""
	if f.left == 1 {
		trials = "1 trial"
	}
	if f.takes > 0 {
		takes = theme.Dim.Paint(" ≈ " + layout.Duration(f.takes))
	}
	switch {
	case f.count() > maxTrials:
		return theme.Bad.Paint(fmt.Sprintf("✗ over %d trials", maxTrials))
	case f.left == 0:
		return theme.Dim.Paint("all tried; ") + theme.Key.Paint("b") + theme.Dim.Paint(" changes β")
	case f.left == f.queued:
		return trials + " to go" + takes
	}
	return theme.Key.Paint("r") + " runs " + trials + takes
}
