package engine

import (
	"context"

	"ddro/engine/internal/retriever"
	"ddro/engine/search"
)

type (
	// BatchOptions are those of SearchAll.
	BatchOptions = retriever.BatchOptions
	// Candidates are some documents, by id, for a query.
	Candidates = retriever.Candidates
)

// SearchAll ranks documents for many queries at once, as Evaluate does to the same depth. The results have no docids.
func (w *Workspace) SearchAll(ctx context.Context, system string, queries []string, options BatchOptions) ([][]search.Result, error) {
	return whileOpen(ctx, w.calls, func(ctx context.Context) ([][]search.Result, error) {
		r, err := w.systems.named(system)
		if err != nil {
			return nil, err
		}
		return retriever.SearchAll(ctx, r, w.corpus, queries, options)
	})
}

// ScoreAll gives each candidate the score that a search would, or −∞ if the system cannot score it.
func (w *Workspace) ScoreAll(ctx context.Context, system string, lists []Candidates, progress func(Progress)) ([][]float64, error) {
	return whileOpen(ctx, w.calls, func(ctx context.Context) ([][]float64, error) {
		r, err := w.systems.named(system)
		if err != nil {
			return nil, err
		}
		return retriever.ScoreAll(ctx, r, w.corpus, lists, progress)
	})
}
