package retriever

import (
	"context"
	"slices"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/cache"
	"ddro/engine/progress"
	"ddro/eval"
)

// Dense names exact inner-product search with dense.encoder.
const Dense = "dense"

// The queries of a batch are so few that their scores take at most 64 MB.
const mostQueries, mostScores = 128, 1 << 24

type dense struct {
	Sources
	settings config.Config
}

func newDense(s Sources, c config.Config) Retriever { return dense{s, c} }

func (d dense) Key() (string, error) {
	model, err := d.Encoders.identify(d.settings.Dense.Encoder)
	return cache.Key(Dense, model, d.settings.Precision), err
}

func (d dense) Describe(int) (settings string, step *int) {
	return "exact search with " + d.settings.Dense.Encoder, nil
}

func (d dense) Retrieve(ctx context.Context, queries []corpus.Query, depth int, report progress.Reporter) (eval.Run, error) {
	index, err := d.Encoders.index(ctx, d.settings, report)
	if err != nil {
		return nil, err
	}
	rankings, size := eval.Run{}, d.Corpus.Len()
	done := report.Task("ranking with dense", len(queries))
	for batch := range slices.Chunk(queries, min(mostQueries, max(1, mostScores/size))) {
		done(len(rankings))
		scores, err := index.products(ctx, batch, nil)
		if err != nil {
			return nil, err
		}
		for i, query := range batch {
			rankings[query.ID] = best(scores[i*size:][:size], d.Corpus.ID, depth)
		}
	}
	return rankings, nil
}

func (d dense) Score(ctx context.Context, query corpus.Query, docs []int) ([]float64, error) {
	index, err := d.Encoders.index(ctx, d.settings, nil)
	if err != nil || len(docs) == 0 {
		return nil, err
	}
	rows := make([]int64, len(docs))
	for i, doc := range docs {
		rows[i] = int64(doc)
	}
	scores, err := index.products(ctx, []corpus.Query{query}, rows)
	return widen(scores), err
}

func (d dense) scoreAll(ctx context.Context, queries []corpus.Query) ([][]float32, error) {
	index, err := d.Encoders.index(ctx, d.settings, nil)
	if err != nil {
		return nil, err
	}
	scores, err := index.products(ctx, queries, nil)
	return slices.Collect(slices.Chunk(scores, d.Corpus.Len())), err
}

func widen(scores []float32) []float64 {
	wide := make([]float64, len(scores))
	for i, score := range scores {
		wide[i] = float64(score)
	}
	return wide
}
