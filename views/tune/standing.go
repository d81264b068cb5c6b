package tune

import (
	"slices"

	"ddro/engine/run"
	"ddro/eval"
	"ddro/internal/sweep"
	"ddro/views"
)

// standing is what package sweep makes of the arms. It is worked out when they or their scores change.
type standing struct {
	table  sweep.Table                // its arms are named by their ids
	winner string                     // an arm's id, if there is a winner
	edges  []sweep.Edge               // the winner's
	tests  map[string]eval.Comparison // against SFT, by arm id
}

// judge renews the standing. The paired tests take time, so they are made only with new scores.
func (p *Pane) judge() {
	p.table.Arms = make([]sweep.Arm, len(p.arms))
	for i, a := range p.arms {
		p.table.Arms[i] = a.seeds()
	}
	p.winner, p.edges = "", nil
	if winner, ok := p.table.Winner(); ok {
		p.winner, p.edges = winner.Name, p.table.Edges(winner)
	}
}

// takeScores keeps the runs' scores on all of dev, and tests each arm against SFT.
func (p *Pane) takeScores(scores sweep.Scores) {
	p.table.Scores = scores
	p.judge()
	p.tests = map[string]eval.Comparison{}
	for _, c := range p.table.Tests() {
		p.tests[c.System] = c
	}
}

// control returns the outcome of the finished control that has a trial's steps and seeds.
func (p *Pane) control(trial arm) (sweep.Outcome, bool) {
	control, ok := p.table.NearestControl(trial.seeds())
	return control.Outcome(), ok
}

// testable returns the arm's runs that are to be tested against their SFT. A trial on a sample of
// dev is not, since searching all of dev is what its budget spares.
func (a arm) testable() []views.Run {
	if a.kind == run.SFT || a.settings().DDRO.DevQueries > 0 {
		return nil
	}
	return a.finished()
}

// score asks for the per-query values behind the paired tests, whenever other runs are testable.
func (p *Pane) score() views.Intent {
	var wanted []string
	for _, a := range p.arms {
		for _, r := range a.testable() {
			wanted = append(wanted, r.Run.ID, r.Run.Parent)
		}
	}
	slices.Sort(wanted)
	wanted = slices.Compact(wanted)
	if slices.Equal(wanted, p.scored) {
		return nil
	}
	p.scored = wanted
	if len(wanted) == 0 {
		return views.Cancel{Intent: Score{}}
	}
	return Score{wanted}
}
