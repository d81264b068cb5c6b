package engine

import (
	"context"

	"ddro/engine/internal/evaluate"
	"ddro/engine/internal/retriever"
	"ddro/engine/progress"
	"ddro/engine/run"
	"ddro/eval"
)

// EvalOptions are those of Evaluate. The zero value gives the defaults.
type EvalOptions struct {
	Systems   []string // none for BM25 and every run with a checkpoint, but for outdated ones that have lost their names
	Baselines []string // the other systems are tested against each of these
	// OverSeeds makes each SeedGroup one system, its eval.Mean. To name a run, as a system or as a
	// baseline, is then to name its group. Only finished runs count.
	OverSeeds bool

	Split   string   // empty for dev
	Metrics []string // in any spelling that eval.ParseMetrics reads
	Metric  string   // of the tests; empty for the first of Metrics
	Level   int      // the least grade that counts as relevant
	Depth   int      // of the rankings; 0 for what the metrics need, and at least 100 with Keep
	// Keep, if set, is given the very rankings that each system is scored on.
	Keep     func(system string, rankings eval.Run) error
	Progress progress.Reporter // may be nil
}

func (o EvalOptions) table() evaluate.Options {
	return evaluate.Options{Split: o.Split, Metrics: o.Metrics, Metric: o.Metric, Level: o.Level, Depth: o.Depth, Keep: o.Keep, Progress: o.Progress}
}

// Check refuses an unknown metric, and a depth that the metrics cannot work with. So does Evaluate.
func (o EvalOptions) Check() error {
	_, err := o.table().Complete()
	return err
}

// Evaluate measures systems over a split. For rankings deeper than ten, a model's beam is widened to their depth.
func (w *Workspace) Evaluate(ctx context.Context, o EvalOptions) (eval.Report, error) {
	return whileOpen(ctx, w.calls, func(ctx context.Context) (eval.Report, error) {
		rows, err := w.systems.rows(o)
		if err != nil {
			return eval.Report{}, err
		}
		report, err := w.evaluator.Table(ctx, rows, o.table())
		report.Notes = append(report.Notes, w.systems.tableNotes(rows, o)...)
		return report, err
	})
}

// EvaluateGroups gives one system for each group, in order. A group with no runs is the system of its name.
func (w *Workspace) EvaluateGroups(ctx context.Context, groups []run.SeedGroup, split string, report progress.Reporter) (eval.Report, error) {
	return whileOpen(ctx, w.calls, func(ctx context.Context) (eval.Report, error) {
		rows := make([]evaluate.Row, len(groups))
		for i, group := range groups {
			row, err := w.systems.meanRow(group)
			if err != nil {
				return eval.Report{}, err
			}
			rows[i] = row
		}
		return w.evaluator.Table(ctx, rows, evaluate.Options{Split: split, Progress: report})
	})
}

// Rankings gives a system's top ten for each query of a split. They are saved, so asking again loads no model.
func (w *Workspace) Rankings(ctx context.Context, system, split string, report progress.Reporter) (eval.Run, error) {
	return whileOpen(ctx, w.calls, func(ctx context.Context) (eval.Run, error) {
		r, err := w.systems.named(system)
		if err != nil {
			return nil, err
		}
		return w.evaluator.Rankings(ctx, r, split, retriever.TopK, report)
	})
}
