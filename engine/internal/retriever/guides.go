package retriever

import (
	"context"
	"slices"

	"ddro/engine/corpus"
)

// A wholeScorer scores every document for about the cost of ranking them.
type wholeScorer interface {
	// scoreAll gives [queries][documents], for the caller to keep.
	scoreAll(ctx context.Context, queries []corpus.Query) ([][]float32, error)
}

// scoreAll gives a guide's score of every document, as [queries][documents]. One that cannot score them
// all, such as a run file or a reranker, gives its top poolDepth, and the others take the lowest of those.
func scoreAll(ctx context.Context, guide Retriever, c *corpus.Corpus, queries []corpus.Query) ([][]float32, error) {
	if whole, ok := guide.(wholeScorer); ok {
		return whole.scoreAll(ctx, queries)
	}
	rankings, err := guide.Retrieve(ctx, queries, poolDepth, nil)
	if err != nil {
		return nil, err
	}
	all := make([][]float32, len(queries))
	for i, query := range queries {
		docs, scores := inCorpus(c, rankings[query.ID])
		lowest := 0.0
		if len(scores) > 0 {
			lowest = slices.Min(scores)
		}
		all[i] = slices.Repeat([]float32{float32(lowest)}, c.Len())
		for rank, doc := range docs {
			all[i][doc] = float32(scores[rank])
		}
	}
	return all, nil
}

// weightedSum adds up guides' scores of every document.
func weightedSum(ctx context.Context, guides []part, weights []float64, c *corpus.Corpus, queries []corpus.Query) (sums [][]float32, err error) {
	for i, guide := range guides {
		all, err := scoreAll(ctx, guide.Retriever, c, queries)
		if err != nil {
			return nil, err
		}
		weight := float32(weights[i])
		for query, scores := range all {
			if i == 0 {
				for doc := range scores {
					scores[doc] *= weight
				}
				sums = append(sums, scores)
				continue
			}
			for doc, score := range scores {
				sums[query][doc] += weight * score
			}
		}
	}
	return sums, nil
}
