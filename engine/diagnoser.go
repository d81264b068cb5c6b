package engine

import (
	"context"

	"ddro/engine/diagnosis"
	"ddro/engine/internal/diagnose"
	"ddro/engine/progress"
)

// A Diagnoser finds what is wrong with a query, or with a split's. Wherever it takes one, report may be nil.
type Diagnoser struct {
	calls     *calls
	systems   *systems
	diagnoser *diagnose.Diagnoser
}

// Diagnoser gives the workspace's.
func (w *Workspace) Diagnoser() Diagnoser { return Diagnoser{w.calls, w.systems, w.diagnoser} }

// Correct spells and completes a query's words as the collection has them. Nothing else corrects a query.
func (d Diagnoser) Correct(ctx context.Context, query string, report progress.Reporter) (diagnosis.Correction, error) {
	return whileOpen(ctx, d.calls, func(context.Context) (diagnosis.Correction, error) { return d.diagnoser.Correct(query, report) })
}

// Support says whether anything in the collection seems to answer a query. It loads no model.
func (d Diagnoser) Support(ctx context.Context, query string, report progress.Reporter) (diagnosis.Support, error) {
	return whileOpen(ctx, d.calls, func(context.Context) (diagnosis.Support, error) { return d.diagnoser.Support(query, report) })
}

// Misses gives the queries of a split that have no answer in a system's top k, with their causes. They are
// saved, as rankings are.
func (d Diagnoser) Misses(ctx context.Context, system, split string, k int, report progress.Reporter) (diagnosis.Misses, error) {
	return whileOpen(ctx, d.calls, func(ctx context.Context) (diagnosis.Misses, error) {
		r, err := d.systems.named(system)
		if err != nil {
			return diagnosis.Misses{}, err
		}
		return d.diagnoser.Misses(ctx, r, split, k, report)
	})
}
