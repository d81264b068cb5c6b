package retriever

import (
	"context"
	"fmt"
	"slices"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/models"
	"ddro/engine/progress"
	"ddro/engine/run"
	"ddro/eval"
)

// A reranker orders the top of another system's ranking by a cross-encoder's scores.
type reranker struct {
	Sources
	settings config.Config
	first    part
}

func (r reranker) Runs() []*run.Run { return runsOf(r.first) }

func (r reranker) modelKey() (string, error) {
	model, err := r.Encoders.identify(r.settings.Rerank.Model)
	return cache.Key(model, r.settings.Precision), err
}

func (r reranker) Key() (string, error) {
	model, err := r.modelKey()
	if err != nil {
		return "", err
	}
	first, err := r.first.Key()
	return cache.Key(config.RerankPrefix, model, r.settings.Rerank.Depth, first), err
}

func (r reranker) Describe(depth int) (settings string, step *int) {
	c := r.settings.Rerank
	settings = fmt.Sprintf("%s over the top %d of %s", c.Model, c.Depth, r.first.name)
	if first, ok := r.first.Retriever.(Describer); ok {
		var how string
		how, step = first.Describe(max(depth, c.Depth))
		settings += " (" + how + ")"
	}
	return settings, step
}

// Retrieve leaves the documents past rerank.depth in their order, with scores that step down from the last reranked one.
func (r reranker) Retrieve(ctx context.Context, queries []corpus.Query, depth int, report progress.Reporter) (eval.Run, error) {
	if _, err := r.Encoders.crossEncoder(ctx, r.settings, report); err != nil {
		return nil, err
	}
	rankings, err := r.first.Retrieve(ctx, queries, max(depth, r.settings.Rerank.Depth), report)
	if err != nil {
		return nil, err
	}
	reranked, done := eval.Run{}, report.Task("reranking "+r.first.name, len(queries))
	for i, query := range queries {
		done(i)
		docs, _ := inCorpus(r.Corpus, rankings[query.ID])
		if len(docs) == 0 {
			continue
		}
		scores, err := r.Score(ctx, query, docs[:min(len(docs), r.settings.Rerank.Depth)])
		if err != nil {
			return nil, err
		}
		for lowest := slices.Min(scores); len(scores) < len(docs); {
			lowest--
			scores = append(scores, lowest)
		}
		reranked[query.ID] = best(scores, func(i int) string { return r.Corpus.ID(docs[i]) }, depth)
	}
	return reranked, nil
}

// Score is the cross-encoder's logit. A split can take hours, so each of its queries' scores are cached as they come.
func (r reranker) Score(ctx context.Context, query corpus.Query, docs []int) ([]float64, error) {
	model, err := r.Encoders.crossEncoder(ctx, r.settings, nil)
	if err != nil || len(docs) == 0 {
		return nil, err
	}
	texts := make([]string, len(docs))
	for i, doc := range docs {
		texts[i] = models.Texts(r.Corpus, doc, doc+1)[0]
	}
	score := func() ([]float32, error) { return model.Score(ctx, query.Text, texts) }
	if isTyped(query) { // its time is shown, and it may never come again
		scores, err := score()
		return widen(scores), err
	}
	key, err := r.modelKey()
	if err != nil {
		return nil, err
	}
	journal, err := r.Encoders.reranked.Get(key, func() (*cache.Journal[[]float32], error) {
		return cache.OpenJournal[[]float32](r.Dir.Cache(), "reranked", key), nil
	})
	if err != nil {
		return nil, err
	}
	scores, err := journal.Value(cache.Key(query.Text, texts), score)
	return widen(scores), err
}
