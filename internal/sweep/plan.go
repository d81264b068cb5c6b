// Package sweep tries values of settings: it plans a run for each point of a grid, sums runs up over
// their seeds, and chooses the winner. The tune command, the Tune pane and the study all judge by it.
package sweep

import (
	"fmt"
	"slices"

	"ddro/engine/config"
	"ddro/engine/run"
)

// Planner finds the runs of some settings, or makes them, queued.
type Planner interface {
	Config() config.Config
	Trial(assignments ...string) (*run.Run, error)
	Control(trial *run.Run, assignments ...string) (*run.Run, error)
}

// A Plan is the runs of a grid.
type Plan struct {
	Runs   []*run.Run          // in the order in which they are trained
	Points map[string][]string // by run ID: its assignments, without the seed

	planner Planner
	grid    Grid
}

// NewPlan makes or finds a trial for each point and seed. It adds their controls if controls is set,
// or if the grid has values for them.
func NewPlan(planner Planner, grid Grid, controls bool) (*Plan, error) {
	p := &Plan{Points: map[string][]string{}, planner: planner, grid: grid}
	for _, seed := range Points(grid.seeds) {
		for _, point := range Points(grid.trials...) {
			trial, err := planner.Trial(slices.Concat(point, seed)...)
			if err != nil {
				return nil, err
			}
			p.add(trial, point)
		}
	}
	if !controls && len(grid.controls) == 0 {
		return p, nil
	}
	return p, p.AddControls(p.Runs)
}

func (p *Plan) add(r *run.Run, point []string) {
	if _, known := p.Points[r.ID]; !known {
		p.Runs = append(p.Runs, r)
		p.Points[r.ID] = point
	}
}

// AddControls makes or finds the controls of some trials, one for each of the grid's control values.
func (p *Plan) AddControls(trials []*run.Run) error {
	for _, trial := range onePerControl(trials, p.planner.Config().DDRO.Beta) {
		for _, point := range Points(p.grid.controls...) {
			control, err := p.planner.Control(trial, point...)
			if err != nil {
				return err
			}
			p.add(control, point)
		}
	}
	return nil
}

// onePerControl keeps one of each group of trials that can share a control: that of today's β, or else the first.
func onePerControl(trials []*run.Run, beta float64) (picked []*run.Run) {
	places := map[string]int{}
	for _, trial := range trials {
		key := controlKey(trial)
		i, found := places[key]
		switch {
		case !found:
			places[key] = len(picked)
			picked = append(picked, trial)
		case trial.Settings.DDRO.Beta == beta:
			picked[i] = trial
		}
	}
	return picked
}

// controlKey is the same for a trial, its control, and any other trial that the control serves.
// β plays no part in a control, unless it can change the number of steps by stopping a trial early.
func controlKey(r *run.Run) string {
	settings := r.Settings
	if settings.DDRO.Patience == 0 {
		settings.DDRO.Beta = 0
	}
	return fmt.Sprint(r.Parent, settings.Assignments("ddro", "bm25", SeedKey))
}
