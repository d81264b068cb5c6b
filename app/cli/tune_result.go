package cli

import (
	"context"
	"slices"
	"strconv"

	"ddro/engine"
	"ddro/engine/corpus"
	"ddro/engine/progress"
	"ddro/engine/run"
	"ddro/eval"
	"ddro/internal/sweep"
)

// tuneResult is what tune prints. Its Trials stand in the order of its Systems.
type tuneResult struct {
	eval.Report
	Exploratory bool         `json:"exploratory"`
	Trials      []trial      `json:"trials"`
	Winner      string       `json:"winner,omitempty"`
	Settings    []string     `json:"settings,omitempty"` // the winner's, and its best control's
	Edges       []sweep.Edge `json:"edges,omitempty"`    // those of them that are at an edge of the grid
	Written     bool         `json:"written"`

	dev sweep.Table // the whole sweep, on which the winner was chosen
}

// A trial is a row of the table: a run for each seed.
type trial struct {
	Name     string    `json:"name"`
	Kind     run.Kind  `json:"kind"`
	Settings []string  `json:"settings,omitempty"`
	Runs     []trained `json:"runs"`
}

// measureOnDev compares each of a trained plan's arms with the SFT runs that it started from, and chooses the winner.
func measureOnDev(ctx context.Context, w *engine.Workspace, plan *sweep.Plan, report progress.Reporter) (*tuneResult, error) {
	arms, err := armsOf(w, plan)
	if err != nil {
		return nil, err
	}
	result := &tuneResult{Exploratory: true, dev: sweep.Table{Arms: arms}}
	result.Report, result.dev.Scores, err = scoreArms(ctx, w, arms, corpus.Dev, report)
	if err != nil {
		return nil, err
	}
	result.Comparisons = result.dev.Tests()
	for _, a := range arms {
		row := trial{Name: a.Name, Kind: a.Kind(), Settings: plan.Points[a.Runs[0].Run.ID]}
		for _, h := range a.Runs {
			summary, err := summarise(w, h.Run)
			if err != nil {
				return nil, err
			}
			row.Runs = append(row.Runs, summary)
		}
		result.Trials = append(result.Trials, row)
	}
	if winner, ok := result.dev.Winner(); ok {
		result.Winner = winner.Name
		result.choose(winner)
	}
	if control, ok := result.bestControl(); ok && control.Outcome().Improved() {
		result.choose(control)
	}
	return result, nil
}

// choose adds an arm's settings to those that --write writes.
func (r *tuneResult) choose(a sweep.Arm) {
	r.Settings = append(r.Settings, r.trial(a).Settings...)
	r.Edges = append(r.Edges, r.dev.Edges(a)...)
}

func (r *tuneResult) trial(a sweep.Arm) trial {
	return r.Trials[slices.IndexFunc(r.Trials, func(t trial) bool { return t.Name == a.Name })]
}

// bestControl returns the winner's control or, if there is no winner, the best of all the controls.
func (r *tuneResult) bestControl() (sweep.Arm, bool) {
	if winner, ok := r.dev.Winner(); ok {
		return r.dev.NearestControl(winner)
	}
	return r.dev.Best(slices.DeleteFunc(slices.Clone(r.dev.Arms), func(a sweep.Arm) bool { return a.Kind() != run.Control }))
}

// scoreArms measures every run on a split. The report has one system for each arm, the mean over its seeds.
func scoreArms(ctx context.Context, w *engine.Workspace, arms []sweep.Arm, split string, reporter progress.Reporter) (eval.Report, sweep.Scores, error) {
	var ids []string
	for _, a := range arms {
		for _, h := range a.Runs {
			ids = append(ids, h.Run.ID)
		}
	}
	report, err := w.Evaluate(ctx, engine.EvalOptions{Systems: ids, Split: split, Progress: reporter})
	if err != nil {
		return report, nil, err
	}
	scores := sweep.ScoresOf(ids, report)
	report.Systems = nil
	for _, a := range arms {
		report.Systems = append(report.Systems, scores.Mean(a))
	}
	return withoutQueries(report), scores, nil
}

// armsOf groups a plan's runs by seed: first the SFT runs that they start from, then the controls, then the trials.
func armsOf(w *engine.Workspace, plan *sweep.Plan) ([]sweep.Arm, error) {
	var parents, controls, trials []*run.Run
	for _, r := range plan.Runs {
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
	if len(controls) == 0 {
		controls = todaysControls(w, trials)
	}
	var arms []sweep.Arm
	for _, group := range w.SeedGroups(slices.Concat(parents, controls, trials)) {
		a := sweep.Arm{Name: group.Name}
		for _, r := range group.Runs {
			h, err := r.History()
			if err != nil {
				return nil, err
			}
			a.Runs = append(a.Runs, h)
		}
		arms = append(arms, a)
	}
	return arms, nil
}

// todaysControls returns the control of today's settings for each of the trials' seeds, to stand beside
// trials that have none of their own. It returns none unless all are trained: a mean over other seeds would not compare.
func todaysControls(w *engine.Workspace, trials []*run.Run) []*run.Run {
	var controls []*run.Run
	seen := map[int]bool{}
	for _, trial := range trials {
		seed := trial.Settings.Seed
		if seen[seed] {
			continue
		}
		seen[seed] = true
		name := "control"
		if seed != w.Config().Seed {
			name += "-seed-" + strconv.Itoa(seed)
		}
		control, err := w.Run(name)
		if err != nil {
			return nil
		}
		h, err := control.History()
		sameStart := slices.ContainsFunc(trials, func(r *run.Run) bool { return r.Parent == control.Parent })
		if err != nil || h.State != run.Done || !sameStart {
			return nil
		}
		controls = append(controls, control)
	}
	return controls
}
