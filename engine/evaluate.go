package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/run"
	"ddro/engine/search"
	"ddro/eval"
)

// EvalOptions are those of Evaluate.
type EvalOptions struct {
	Systems  []string       // none for every run that has a checkpoint on today's documents, and BM25
	Split    string         // empty for dev
	Baseline string         // if set, the other systems are tested against this one
	Metric   string         // of that test; empty for MRR@10
	Progress func(Progress) // may be nil
}

func (o EvalOptions) metric() (string, error) {
	at := slices.IndexFunc(eval.Metrics, func(name string) bool { return strings.EqualFold(name, cmp.Or(o.Metric, "MRR@10")) })
	if at < 0 {
		return "", fmt.Errorf("there is no metric %q: choose from %s", o.Metric, strings.Join(eval.Metrics, ", "))
	}
	return eval.Metrics[at], nil
}

// Evaluate measures systems' top ten over a split.
func (w *Workspace) Evaluate(ctx context.Context, options EvalOptions) (eval.Report, error) {
	report := eval.Report{Split: cmp.Or(options.Split, corpus.Dev), Pseudo: w.corpus.Pseudo()}
	metric, err := options.metric()
	if err != nil {
		return report, err
	}
	systems, err := w.systems(options)
	if err != nil {
		return report, err
	}
	var baseline eval.System
	var others []eval.System
	for _, name := range systems {
		system, err := w.score(ctx, name, report.Split, options.Progress)
		if err != nil {
			return report, err
		}
		report.Systems = append(report.Systems, system)
		if options.Baseline != "" && w.canonical(name) == w.canonical(options.Baseline) {
			baseline = system
		} else {
			others = append(others, system)
		}
	}
	if options.Baseline != "" {
		report.Comparisons = eval.Compare(baseline, others, metric)
	}
	return report, nil
}

// canonical gives the one label of a system that may have several names.
func (w *Workspace) canonical(system string) string {
	if r, err := w.Run(system); err == nil {
		return w.Label(r)
	}
	return system
}

// systems lists each system once, with the baseline first if it was not among them.
func (w *Workspace) systems(options EvalOptions) (systems []string, err error) {
	wanted := options.Systems
	if len(wanted) == 0 {
		runs, err := w.Runs()
		if err != nil {
			return nil, err
		}
		for _, r := range runs {
			if _, saved := r.Best(); r.Kind == run.External || saved && r.Data.Documents == w.corpus.Fingerprint().Documents {
				wanted = append(wanted, w.Label(r))
			}
		}
		if !w.textless() {
			wanted = append(wanted, BM25)
		}
	}
	listed := func(name string) bool {
		return slices.ContainsFunc(systems, func(other string) bool { return w.canonical(other) == w.canonical(name) })
	}
	for _, name := range wanted {
		if !listed(name) {
			systems = append(systems, name)
		}
	}
	if options.Baseline != "" && !listed(options.Baseline) {
		systems = slices.Insert(systems, 0, options.Baseline)
	}
	return systems, nil
}

func (w *Workspace) score(ctx context.Context, name, split string, progress func(Progress)) (eval.System, error) {
	rankings, err := w.Rankings(ctx, name, split, progress)
	if err != nil {
		return eval.System{}, err
	}
	system, err := eval.Score(name, rankings, w.corpus.Qrels(split), eval.Options{})
	if r, missing := w.Run(name); missing == nil {
		if best, saved := r.Best(); saved {
			system.Step, system.Settings = &best.Step, describeSearch(w.searchSettings(r))
		}
	}
	return system, err
}

func describeSearch(c config.Config) string {
	text := c.Search.Beams.String() + " beams"
	switch c.Search.Beams {
	case config.Exact:
		text = "exact search"
	case 1:
		text = "1 beam"
	}
	if c.Search.LengthPenalty != 0 {
		text += fmt.Sprintf(", length penalty %g", c.Search.LengthPenalty)
	}
	return text + ", " + c.Model.Scoring + " scoring"
}

// Causes says, by query id, why a run missed each query's best relevant document; it is search.Found
// where the top ten hold one. They are saved, as rankings are.
func (w *Workspace) Causes(ctx context.Context, system, split string, progress func(Progress)) (map[string]search.Verdict, error) {
	rankings, err := w.Rankings(ctx, system, split, progress)
	if err != nil {
		return nil, err
	}
	r, err := w.Run(system)
	if err != nil || r.Kind == run.External {
		return nil, fmt.Errorf("%s has no beam whose misses could be explained: choose a trained run", system)
	}
	return saved(w, r, "causes", split, func() (map[string]search.Verdict, error) {
		causes, queries := map[string]search.Verdict{}, w.corpus.Split(split)
		for i, query := range queries {
			reporter(progress).Task("explaining misses", len(queries))(i)
			best := query.Best()
			if slices.ContainsFunc(rankings[query.ID], func(hit eval.Hit) bool {
				doc, _ := w.corpus.Index(hit.Doc)
				return slices.Contains(best, doc)
			}) {
				causes[query.ID] = search.Found
			} else if len(best) > 0 && strings.TrimSpace(query.Text) != "" {
				explanation, err := w.Explain(ctx, r.ID, query.Text, best[0], w.SearchOptions(r.ID))
				if err != nil {
					return nil, err
				}
				causes[query.ID] = explanation.Verdict
			}
		}
		return causes, nil
	})
}
