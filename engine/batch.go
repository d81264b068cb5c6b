package engine

import (
	"context"

	"ddro/engine/internal/retriever"
	"ddro/engine/progress"
	"ddro/engine/search"
)

// SearchAll ranks documents for many queries at once, as Evaluate does to the same depth. The results have no docids.
func (w *Workspace) SearchAll(ctx context.Context, system string, queries []string, options search.BatchOptions) ([][]search.Result, error) {
	return whileOpen(ctx, w.calls, func(ctx context.Context) ([][]search.Result, error) {
		r, err := w.systems.named(system)
		if err != nil {
			return nil, err
		}
		return retriever.SearchAll(ctx, r, w.corpus, queries, options)
	})
}

// ScoreAll gives each candidate the score that a search would, or −∞ if the system cannot score it.
func (w *Workspace) ScoreAll(ctx context.Context, system string, lists []search.Candidates, report progress.Reporter) ([][]float64, error) {
	return whileOpen(ctx, w.calls, func(ctx context.Context) ([][]float64, error) {
		r, err := w.systems.named(system)
		if err != nil {
			return nil, err
		}
		return retriever.ScoreAll(ctx, r, w.corpus, lists, report)
	})
}
