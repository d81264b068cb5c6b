package cli

import (
	"context"
	"slices"

	"ddro/engine"
	"ddro/engine/run"
	"ddro/eval"
)

// findings is a study's result. Its Trials stand in the order of its Systems.
type findings struct {
	eval.Report
	Exploratory bool     `json:"exploratory"`
	Trials      []trial  `json:"trials"`
	Winner      string   `json:"winner,omitempty"`
	Settings    []string `json:"settings,omitempty"` // the winner's, and its best control's
	Written     bool     `json:"written"`
}

// A trial is a row of the table: a run for each seed.
type trial struct {
	Name     string    `json:"name"`
	Kind     run.Kind  `json:"kind"`
	Settings []string  `json:"settings,omitempty"`
	Runs     []trained `json:"runs"`
}

// measure compares each row with the SFT runs that it started from.
func (s *study) measure(ctx context.Context, w *engine.Workspace, progress func(engine.Progress)) (*findings, error) {
	runs, err := s.withReferences(w)
	if err != nil {
		return nil, err
	}
	groups := w.SeedGroups(runs)
	report, err := w.EvaluateGroups(ctx, groups, "dev", progress)
	if err != nil {
		return nil, err
	}
	f := &findings{Exploratory: true}
	for i, group := range groups {
		row := trial{Name: group.Name, Kind: group.Runs[0].Kind, Settings: s.points[group.Runs[0].ID]}
		for _, r := range group.Runs {
			summary, err := summarise(w, r)
			if err != nil {
				return nil, err
			}
			row.Runs = append(row.Runs, summary)
		}
		f.Trials = append(f.Trials, row)
		var children []eval.System
		for j, other := range groups {
			if slices.ContainsFunc(group.Runs, func(r *run.Run) bool { return r.ID == other.Runs[0].Parent }) {
				children = append(children, report.Systems[j])
			}
		}
		report.Comparisons = append(report.Comparisons, eval.Compare(report.Systems[i], children, eval.Metrics[0])...)
	}
	f.Report = withoutQueries(report)
	f.choose()
	return f, nil
}

// withReferences puts the SFT runs first, then the controls, then the trials. Where the study has no
// control, today's stands in if it is trained and starts from one of those SFT runs.
func (s *study) withReferences(w *engine.Workspace) ([]*run.Run, error) {
	var parents, controls, trials []*run.Run
	for _, r := range s.runs {
		parent, err := w.Run(r.Parent)
		if err != nil {
			return nil, err
		}
		parents = append(parents, parent)
		if r.Kind == run.Control {
			controls = append(controls, r)
		} else {
			trials = append(trials, r)
		}
	}
	if r, err := w.Run("control"); err == nil && len(controls) == 0 {
		shared := slices.ContainsFunc(parents, func(parent *run.Run) bool { return parent.ID == r.Parent })
		if h, err := r.History(); err == nil && h.State == run.Done && shared {
			controls = append(controls, r)
		}
	}
	return slices.Concat(parents, controls, trials), nil
}

func (f *findings) mrr(row int) float64 { return f.Systems[row].Metrics[eval.Metrics[0]] }

// best is the first of the highest rows of a kind that moved from their start, or -1.
func (f *findings) best(kind run.Kind) int {
	best := -1
	for i, row := range f.Trials {
		if row.Kind == kind && row.unmoved() < len(row.Runs) && (best < 0 || f.mrr(i) > f.mrr(best)) {
			best = i
		}
	}
	return best
}

func (f *findings) choose() {
	if winner := f.best(run.DDRO); winner >= 0 {
		f.Winner, f.Settings = f.Trials[winner].Name, f.Trials[winner].Settings
	}
	if control := f.best(run.Control); control >= 0 {
		f.Settings = slices.Concat(f.Settings, f.Trials[control].Settings)
	}
}

// unmoved counts the runs whose best step is 0.
func (t trial) unmoved() (n int) {
	for _, r := range t.Runs {
		if r.Best != nil && r.Best.Step == 0 {
			n++
		}
	}
	return n
}
