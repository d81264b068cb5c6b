package sweep

import (
	"cmp"
	"math"
	"slices"

	"ddro/engine/run"
)

// Metric is what a sweep is judged by.
const Metric = "MRR@10"

// A Table is a sweep's arms: trials, their controls, and the SFT runs that they started from.
type Table struct {
	Arms   []Arm
	Scores Scores // on all of dev, for the runs that have been measured there
}

// Winner returns the best of the finished trials that improved on SFT.
func (t Table) Winner() (Arm, bool) {
	return t.Best(t.where(func(a Arm) bool { return a.Kind() == run.DDRO && a.Finished() && a.Outcome().Improved() }))
}

// Best returns the candidate with the highest MRR@10 on all of dev. If they tie there, or some have
// not been measured there, the best dev check decides, then the last one, and then their order.
//
// Each figure is taken as the candidate's mean gain on its own SFT runs, added to the mean of SFT's arm.
// That is its plain mean where all share their seeds and dev queries, and stays fair where they do not.
func (t Table) Best(candidates []Arm) (best Arm, ok bool) {
	measured := !slices.ContainsFunc(candidates, func(a Arm) bool { return len(t.Scores.paired(a)) < len(a.Runs) })
	var top []float64
	for _, a := range candidates {
		reference, _ := t.Reference(a)
		o, level := a.Outcome(), reference.Outcome().Best
		figures := []float64{0, level + o.Gain(), level + o.Last - o.Start}
		if measured {
			figures[0] = t.Scores.mean(reference) + t.Scores.gain(a)
		}
		if !ok || slices.CompareFunc(figures, top, compareFigures) > 0 {
			best, top, ok = a, figures, true
		}
	}
	return best, ok
}

// compareFigures counts a difference that only rounding could make as a tie.
func compareFigures(a, b float64) int {
	if math.Abs(a-b) < 1e-12 {
		return 0
	}
	return cmp.Compare(a, b)
}

// Reference returns the arm that an arm's runs started from.
func (t Table) Reference(a Arm) (Arm, bool) {
	for _, other := range t.Arms {
		if slices.ContainsFunc(other.Runs, func(h *run.History) bool { return h.Run.ID == a.Runs[0].Run.Parent }) {
			return other, true
		}
	}
	return Arm{}, false
}

// Control returns the best of a trial's own controls that are finished, with exactly its seeds.
func (t Table) Control(trial Arm) (Arm, bool) {
	key := controlKey(trial.Runs[0].Run)
	return t.Best(t.controls(trial, func(a Arm) bool {
		return slices.ContainsFunc(a.Runs, func(h *run.History) bool { return controlKey(h.Run) == key })
	}))
}

// NearestControl is Control, or failing that another trial's which took as many steps, on the same dev queries.
func (t Table) NearestControl(trial Arm) (Arm, bool) {
	if own, ok := t.Control(trial); ok {
		return own, true
	}
	start := trial.Outcome().Start
	return t.Best(t.controls(trial, func(a Arm) bool {
		return a.Runs[0].Total == trial.Runs[0].Total && compareFigures(a.Outcome().Start, start) == 0
	}))
}

// ControlNote is what the table must say of its controls, if anything.
func (t Table) ControlNote() string {
	runs := make([]*run.Run, len(t.Arms))
	for i, a := range t.Arms {
		runs[i] = a.Runs[0].Run
	}
	return run.ControlNote(runs...)
}

func (t Table) controls(trial Arm, wanted func(Arm) bool) []Arm {
	return t.where(func(a Arm) bool {
		return a.Kind() == run.Control && a.Finished() && slices.Equal(a.origins(), trial.origins()) && wanted(a)
	})
}

func (t Table) where(wanted func(Arm) bool) []Arm {
	return slices.DeleteFunc(slices.Clone(t.Arms), func(a Arm) bool { return !wanted(a) })
}
