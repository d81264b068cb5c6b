package tune

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"ddro/engine/run"
	"ddro/eval"
	"ddro/views"
)

const metric = "MRR@10"

// outcome is an arm's dev figures, each a mean over its seeds.
type outcome struct {
	seeds             int // 0 until there is a dev check
	start, best, last float64
	spread            float64 // the standard deviation of best
	drift             float64 // KL at the last check
	bestStep          int     // the latest of the seeds'
}

func (o outcome) gain() float64 { return o.best - o.start }

// counted returns the runs behind an arm's figures: the finished ones, or else those under way.
func (a arm) counted() []views.Run {
	checked := func(r views.Run) bool { _, ok := r.Best(); return ok }
	if runs := a.where(func(r views.Run) bool { return checked(r) && r.State == run.Done }); len(runs) > 0 {
		return runs
	}
	return a.where(checked)
}

func (a arm) outcome() outcome {
	runs := a.counted()
	o, n := outcome{seeds: len(runs)}, float64(len(runs))
	var bests []float64
	for _, r := range runs {
		best, _ := r.Best()
		last, _ := r.Last(run.DevMRR)
		drift, _ := r.Last(run.DevKL)
		o.start += r.Series[run.DevMRR][0].Value / n
		o.best += best.Value / n
		o.last += last.Value / n
		o.drift += drift.Value / n
		o.bestStep, bests = max(o.bestStep, best.Step), append(bests, best.Value)
	}
	if len(runs) > 1 {
		o.spread = stat.StdDev(bests, nil)
	}
	return o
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

// pairedTests tests each arm against SFT, by its id. A query's value is its mean gain over the
// seeds, each on its own SFT, and Holm's correction is over all the arms.
func pairedTests(arms []arm, runs []string, report eval.Report) map[string]eval.Comparison {
	perQuery := map[string]map[string]map[string]float64{}
	for i, system := range report.Systems {
		perQuery[runs[i]] = system.PerQuery
	}
	nothing := eval.System{Name: "sft", PerQuery: map[string]map[string]float64{}}
	var gains []eval.System
	for _, a := range arms {
		seeds := slices.DeleteFunc(a.testable(), func(r views.Run) bool { return perQuery[r.Run.ID] == nil })
		gain := eval.System{Name: a.id, PerQuery: map[string]map[string]float64{}}
		for _, r := range seeds {
			for query, values := range perQuery[r.Run.ID] {
				sum := gain.PerQuery[query][metric] + (values[metric]-perQuery[r.Run.Parent][query][metric])/float64(len(seeds))
				gain.PerQuery[query], nothing.PerQuery[query] = map[string]float64{metric: sum}, map[string]float64{metric: 0}
			}
		}
		if len(seeds) > 0 {
			gains = append(gains, gain)
		}
	}
	tests := map[string]eval.Comparison{}
	for _, c := range eval.Compare(nothing, gains, metric) {
		tests[c.System] = c
	}
	return tests
}
