package retriever

import (
	"context"
	"fmt"
	"strings"
	"time"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/models"
	"ddro/engine/policy"
	"ddro/engine/progress"
	"ddro/engine/run"
	"ddro/engine/search"
	"ddro/engine/tensor"
	"ddro/eval"
)

// Guided is a sum whose first part is a model: the others guide its beam.
type Guided struct {
	sum   fusion
	Model *Model
}

// GuidedByTerms gives a model with the guide that needs no download.
func (s *Shelf) GuidedByTerms(m *Model, c config.Config) (Guided, error) {
	guide, err := s.BuiltIn(Terms, c)
	return Guided{fusion{s.Sources, []part{{m.Label, m}, {Terms, guide}}}, m}, err
}

func (g Guided) guides() []part { return g.sum.summed[1:] }

// Names gives those of the model alone and of the guide alone.
func (g Guided) Names() (model, guide string) {
	var guides []string
	for _, p := range g.guides() {
		guides = append(guides, p.name)
	}
	return g.sum.summed[0].name, strings.Join(guides, config.FusionSign)
}

// Key identifies the model, the guides and dev.
func (g Guided) Key() (string, error) { return g.sum.Key() }

// Runs gives the model's, and those of its guides.
func (g Guided) Runs() []*run.Run { return g.sum.Runs() }

// Options are the model's.
func (g Guided) Options() search.Options { return g.Model.Options() }

// Describe reads like "10 beams, trie scoring, guided: 1 × ddro + 1.5 × terms, with weights chosen on dev".
func (g Guided) Describe(depth int) (settings string, step *int) {
	settings, step = g.Model.Describe(depth)
	weights, _ := g.sum.Describe(depth)
	return settings + ", guided: " + weights, step
}

// atOnce is so few queries that a guide's scores for them take at most 64 MB.
func (g Guided) atOnce() int { return min(mostQueries, max(1, mostScores/g.sum.Corpus.Len())) }

// guide gives the guides' weighted score of every document, as [queries][documents].
func (g Guided) guide(ctx context.Context, weights []float64, queries []corpus.Query) ([][]float32, error) {
	return weightedSum(ctx, g.guides(), weights[1:], g.sum.Corpus, queries)
}

// withGuide calls use once the model and the guides have read the queries.
func withGuide[T any](ctx context.Context, g Guided, weights []float64, queries []corpus.Query, use func(*search.Index, search.Guided) (T, error)) (result T, err error) {
	guide, err := g.guide(ctx, weights, queries)
	if err != nil {
		return result, err
	}
	l, err := g.Model.acquire(ctx)
	if err != nil {
		return result, err
	}
	defer g.Model.Pool.release(l)
	scorer := l.Scorer(models.Inputs(l.docids, g.Model.Settings, queries))
	defer scorer.Close()
	return use(l.index, search.Guided{Scorer: scorer, Guide: guide})
}

func (g Guided) answers(ctx context.Context, weights []float64, queries []corpus.Query, options search.Options) ([]search.Answer, error) {
	return withGuide(ctx, g, weights, queries, func(index *search.Index, scorer search.Guided) ([]search.Answer, error) {
		return search.Search(ctx, index, scorer, len(queries), options)
	})
}

// Retrieve searches in batches.
func (g Guided) Retrieve(ctx context.Context, queries []corpus.Query, depth int, report progress.Reporter) (eval.Run, error) {
	weights, err := g.weights(ctx, report)
	if err != nil {
		return nil, err
	}
	compute, err := models.Compute(g.Model.Settings)
	if err != nil {
		return nil, err
	}
	options := g.Model.optionsAt(depth)
	model, guide := g.Names()
	done := report.Task(fmt.Sprintf("ranking with %s, guided by %s", model, guide), len(queries))
	var answers []search.Answer
	err = tensor.InBatches(len(queries), min(g.atOnce(), policy.QueriesAtOnce(compute.Device, options)), func(from, to int) error {
		done(from)
		found, err := g.answers(ctx, weights, queries[from:to], options)
		answers = append(answers, found...)
		return err
	})
	if err != nil {
		return nil, err
	}
	return AsRun(queries, answers), nil
}

// Score adds the guide's scores to the model's.
func (g Guided) Score(ctx context.Context, query corpus.Query, docs []int) ([]float64, error) {
	weights, err := g.weights(ctx, nil)
	if err != nil {
		return nil, err
	}
	guide, err := g.guide(ctx, weights, []corpus.Query{query})
	if err != nil {
		return nil, err
	}
	scores, err := g.Model.Score(ctx, query, docs)
	for i := range scores {
		scores[i] += float64(guide[0][docs[i]])
	}
	return scores, err
}

// Search answers one query. Its time includes the guides', and not that of choosing their weights.
func (g Guided) Search(ctx context.Context, query string, options search.Options) (search.Answer, error) {
	weights, err := g.weights(ctx, loading(options))
	if err != nil {
		return search.Answer{}, err
	}
	start := time.Now()
	answers, err := g.answers(ctx, weights, []corpus.Query{{Text: query}}, options)
	if err != nil {
		return search.Answer{}, err
	}
	answer := answers[0]
	answer.Elapsed, answer.Method = time.Since(start), g.sum.spell(weights)
	return answer, nil
}

// Explain says why the guided search did or did not return a document.
func (g Guided) Explain(ctx context.Context, query string, doc int, options search.Options) (search.Explanation, error) {
	if err := checkQuery(query, options); err != nil {
		return search.Explanation{}, err
	}
	weights, err := g.weights(ctx, loading(options))
	if err != nil {
		return search.Explanation{}, err
	}
	return withGuide(ctx, g, weights, []corpus.Query{{Text: query}}, func(index *search.Index, scorer search.Guided) (search.Explanation, error) {
		return search.Explain(ctx, index, scorer, doc, options)
	})
}

// Tokens are the model's.
func (g Guided) Tokens(ctx context.Context, query string, doc int) ([]search.Token, error) {
	return g.Model.Tokens(ctx, query, doc)
}
