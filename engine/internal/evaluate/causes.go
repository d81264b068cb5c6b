package evaluate

import (
	"context"
	"slices"
	"strings"

	"ddro/engine/internal/progress"
	"ddro/engine/internal/retriever"
	"ddro/engine/search"
	"ddro/eval"
)

// Causes says, by query id, why a model missed each query's best relevant document; it is search.Found
// where the top ten hold one. They are cached, as rankings are.
func (e Evaluator) Causes(ctx context.Context, m retriever.Searcher, split string, report progress.Reporter) (map[string]search.Verdict, error) {
	return cached(e, m, "causes", split, func() (map[string]search.Verdict, error) {
		rankings, err := e.Rankings(ctx, m, split, retriever.TopK, report)
		if err != nil {
			return nil, err
		}
		causes, queries := map[string]search.Verdict{}, e.Corpus.Split(split)
		done := report.Task("explaining misses", len(queries))
		for i, query := range queries {
			done(i)
			best := query.Best()
			isBest := func(hit eval.Hit) bool {
				doc, _ := e.Corpus.Index(hit.Doc)
				return slices.Contains(best, doc)
			}
			if slices.ContainsFunc(rankings[query.ID], isBest) {
				causes[query.ID] = search.Found
			} else if len(best) > 0 && strings.TrimSpace(query.Text) != "" {
				explanation, err := m.Explain(ctx, query.Text, best[0], m.Options())
				if err != nil {
					return nil, err
				}
				causes[query.ID] = explanation.Verdict
			}
		}
		return causes, nil
	})
}
