package engine

import (
	"context"
	"fmt"
	"slices"

	"ddro/engine/run"
	"ddro/eval"
)

// EvaluateOverSeeds is Evaluate with each SeedGroup as one system, its eval.Mean. To name a run,
// as a system or as the baseline, is to name its group. Only finished runs count.
func (w *Workspace) EvaluateOverSeeds(ctx context.Context, o EvalOptions) (eval.Report, error) {
	metric, err := o.metric()
	if err != nil {
		return eval.Report{}, err
	}
	runs, err := w.Runs()
	if err != nil {
		return eval.Report{}, err
	}
	groups := w.SeedGroups(slices.DeleteFunc(runs, func(r *run.Run) bool {
		// A run that is half trained would drag its group's mean down.
		return stateOf(r) != run.Done || r.Kind != run.External && r.Data.Documents != w.corpus.Fingerprint().Documents
	}))
	if !w.textless() {
		groups = append(groups, SeedGroup{Name: BM25})
	}

	names := slices.Clone(o.Systems)
	for i := 0; i < len(groups) && len(o.Systems) == 0; i++ {
		names = append(names, groups[i].Name)
	}
	if o.Baseline != "" {
		names = append(names, o.Baseline)
	}
	var chosen []SeedGroup
	place := 0 // of the last name's group
	for _, name := range names {
		group, err := w.groupNamed(groups, name)
		if err != nil {
			return eval.Report{}, err
		}
		place = slices.IndexFunc(chosen, func(g SeedGroup) bool { return g.Name == group.Name })
		if place < 0 {
			place, chosen = len(chosen), append(chosen, group)
		}
	}
	report, err := w.EvaluateGroups(ctx, chosen, o.Split, o.Progress)
	if err == nil && o.Baseline != "" {
		others := slices.Delete(slices.Clone(report.Systems), place, place+1)
		report.Comparisons = eval.Compare(report.Systems[place], others, metric)
	}
	return report, err
}

func (w *Workspace) groupNamed(groups []SeedGroup, name string) (SeedGroup, error) {
	if i := slices.IndexFunc(groups, func(g SeedGroup) bool { return g.Name == name }); i >= 0 {
		return groups[i], nil
	}
	named, err := w.Run(name)
	if err != nil {
		return SeedGroup{}, err
	}
	for _, group := range groups {
		if slices.ContainsFunc(group.Runs, func(r *run.Run) bool { return r.ID == named.ID }) {
			return group, nil
		}
	}
	return SeedGroup{}, fmt.Errorf("%s has not finished training on today's documents, so it has no place in a mean over seeds", name)
}

// EvaluateGroups gives one system for each group, in order. A group with no runs is the system of its name.
func (w *Workspace) EvaluateGroups(ctx context.Context, groups []SeedGroup, split string, progress func(Progress)) (eval.Report, error) {
	o := EvalOptions{Split: split, Progress: progress}
	for _, group := range groups {
		if len(group.Runs) == 0 {
			o.Systems = append(o.Systems, group.Name)
		}
		for _, r := range group.Runs {
			o.Systems = append(o.Systems, r.ID)
		}
	}
	report, err := w.Evaluate(ctx, o)
	if err != nil {
		return report, err
	}
	rest := report.Systems
	report.Systems = nil
	for _, group := range groups {
		n := max(1, len(group.Runs))
		report.Systems, rest = append(report.Systems, eval.Mean(group.Name, rest[:n])), rest[n:]
	}
	return report, nil
}
