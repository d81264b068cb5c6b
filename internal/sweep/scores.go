package sweep

import (
	"ddro/engine/run"
	"ddro/eval"
)

// Scores are runs' best checkpoints as measured on one split, by run ID.
type Scores map[string]eval.System

// ScoresOf gathers a report whose systems are the runs with these IDs, in their order.
func ScoresOf(ids []string, report eval.Report) Scores {
	scores := Scores{}
	for i, system := range report.Systems {
		scores[ids[i]] = system
	}
	return scores
}

// paired returns the arm's runs that have been scored, along with the run that they started from.
func (s Scores) paired(a Arm) (runs []*run.Run) {
	for _, h := range a.Runs {
		_, scored := s[h.Run.ID]
		_, parentScored := s[h.Run.Parent]
		if scored && parentScored {
			runs = append(runs, h.Run)
		}
	}
	return runs
}

// Mean is an arm as one system: the mean over those of its seeds that have been scored.
func (s Scores) Mean(a Arm) eval.System {
	var systems []eval.System
	for _, h := range a.Runs {
		if system, ok := s[h.Run.ID]; ok {
			systems = append(systems, system)
		}
	}
	if len(systems) == 0 {
		return eval.System{Name: a.Name}
	}
	return eval.Mean(a.Name, systems)
}

func (s Scores) mean(a Arm) float64 { return s.Mean(a).Metrics[Metric] }

// beforeAndAfter gives the means of an arm's paired runs, and of the runs that they started from.
func (s Scores) beforeAndAfter(a Arm) (before, after eval.System, ok bool) {
	var parents, runs []eval.System
	for _, r := range s.paired(a) {
		parents = append(parents, s[r.Parent])
		runs = append(runs, s[r.ID])
	}
	if len(runs) == 0 {
		return before, after, false
	}
	return eval.Mean("sft", parents), eval.Mean(a.Name, runs), true
}

func (s Scores) gain(a Arm) float64 {
	before, after, _ := s.beforeAndAfter(a)
	return after.Metrics[Metric] - before.Metrics[Metric]
}

// Tests gives the paired test of each scored arm against the SFT runs of its own seeds.
func (t Table) Tests() []eval.Comparison {
	var pairs []Pair
	for _, a := range t.Arms {
		before, after, ok := t.Scores.beforeAndAfter(a)
		if !ok {
			continue
		}
		if reference, ok := t.Reference(a); ok {
			before.Name = reference.Name
		}
		pairs = append(pairs, Pair{Baseline: before, System: after})
	}
	return Compare(pairs...)
}

// A Pair is a system, and the baseline that it is to be tested against.
type Pair struct{ Baseline, System eval.System }

// Compare tests each pair, with Holm's correction over them all. eval.Compare corrects only over
// systems that share a baseline, so each pair is given to it as its differences, against zero.
func Compare(pairs ...Pair) []eval.Comparison {
	zero := eval.System{PerQuery: map[string]map[string]float64{}}
	differences := make([]eval.System, len(pairs))
	for i, pair := range pairs {
		differences[i] = eval.System{Name: pair.System.Name, PerQuery: map[string]map[string]float64{}}
		for query, after := range pair.System.PerQuery {
			if before, ok := pair.Baseline.PerQuery[query]; ok {
				differences[i].PerQuery[query] = map[string]float64{Metric: after[Metric] - before[Metric]}
				zero.PerQuery[query] = map[string]float64{Metric: 0}
			}
		}
	}
	comparisons := eval.Compare(zero, differences, Metric)
	for i, pair := range pairs {
		comparisons[i].Baseline = pair.Baseline.Name
	}
	return comparisons
}
