package evaluate

import (
	"context"
	"slices"

	"ddro/engine/corpus"
	"ddro/engine/diagnosis"
	"ddro/engine/internal/retriever"
	"ddro/engine/progress"
	"ddro/eval"
)

// Moves gives one for each query of a split that neither system has learnt, or for a sample of `most` of a larger one.
func (e Evaluator) Moves(ctx context.Context, before, after *retriever.Model, split string, most int, report progress.Reporter) ([]diagnosis.Move, error) {
	all := e.Corpus.Split(split)
	queries := Sample(all, most)
	learnt, err := e.Learnt(before.Run, after.Run)
	if err != nil || len(queries) == 0 {
		return nil, err
	}
	var rankings [2]eval.Run
	for i, m := range []*retriever.Model{before, after} {
		if len(queries) == len(all) {
			rankings[i], err = e.Rankings(ctx, m, split, retriever.TopK, report)
		} else {
			rankings[i], err = m.Retrieve(ctx, queries, retriever.TopK, report)
		}
		if err != nil {
			return nil, err
		}
	}
	var moves []diagnosis.Move
	for _, query := range queries {
		if !learnt.Wordings.Has(query.Text) {
			moves = append(moves, diagnosis.Move{
				ID: query.ID, Query: query.Text, Before: e.firstRelevant(query, rankings[0]), After: e.firstRelevant(query, rankings[1]),
			})
		}
	}
	return moves, nil
}

func (e Evaluator) firstRelevant(query corpus.Query, rankings eval.Run) int {
	return 1 + slices.IndexFunc(rankings[query.ID], func(hit eval.Hit) bool {
		doc, known := e.Corpus.Index(hit.Doc)
		return known && query.Grade(doc) > 0
	})
}
