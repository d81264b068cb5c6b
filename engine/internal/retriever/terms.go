package retriever

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"ddro/engine/analysis"
	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/memo"
	"ddro/engine/progress"
	"ddro/engine/terms"
	"ddro/eval"
)

// Terms names the lexical scorer that is fitted to the training queries.
const Terms = "terms"

type termsRetriever struct {
	Sources
	stemmer analysis.Stemmer
	fitted  memo.Map[struct{}, *fittedTerms]
}

type fittedTerms struct {
	scorer   *terms.Scorer
	mix      terms.Mix
	training map[string]corpus.Query // by ID
	scratch  sync.Pool               // of a score for each document
}

func newTerms(s Sources, c config.Config) Retriever {
	return &termsRetriever{Sources: s, stemmer: c.Stemmer()}
}

func (t *termsRetriever) Key() (string, error) {
	data := t.Corpus.Fingerprint()
	return cache.Key(Terms, t.stemmer, analysis.Version, data.Documents, data.Train, data.Dev), nil
}

func (t *termsRetriever) open(report progress.Reporter) (*fittedTerms, error) {
	type stored struct {
		Index terms.Index
		Mix   terms.Mix
	}
	return t.fitted.Get(struct{}{}, func() (*fittedTerms, error) {
		key, _ := t.Key()
		s, err := cache.Value(t.Dir.Cache(), Terms, key, func() (stored, error) {
			index := terms.NewIndex(t.Corpus, t.stemmer, report.Task("counting terms", t.Corpus.Len()))
			if t.Corpus.IsPseudo(corpus.Dev) { // spans of the text would flatter the text, and its pairs
				return stored{index, terms.UsualMix}, nil
			}
			return stored{index, index.ChooseMix(t.Corpus.Split(corpus.Dev))}, nil
		})
		if err != nil {
			return nil, err
		}
		f := &fittedTerms{scorer: s.Index.Scorer(s.Mix), mix: s.Mix, training: map[string]corpus.Query{}}
		f.scratch.New = func() any { return new(make([]float32, t.Corpus.Len())) }
		for _, query := range t.Corpus.Split(corpus.Train) {
			f.training[query.ID] = query
		}
		return f, nil
	})
}

// fill gives every document its score. A training query is scored as if it had not been counted.
func (f *fittedTerms) fill(query corpus.Query, scores []float32) {
	f.scorer.Score(query.Text, scores)
	if training, found := f.training[query.ID]; found && slices.Equal(training.Judgments, query.Judgments) {
		f.scorer.Forget(training, query.Text, scores)
	}
}

// score lends every document's score to use.
func (f *fittedTerms) score(query corpus.Query, use func(scores []float32)) {
	scores := f.scratch.Get().(*[]float32)
	defer f.scratch.Put(scores)
	f.fill(query, *scores)
	use(*scores)
}

func (t *termsRetriever) Retrieve(ctx context.Context, queries []corpus.Query, depth int, report progress.Reporter) (eval.Run, error) {
	f, err := t.open(report)
	if err != nil {
		return nil, err
	}
	rankings, done := eval.Run{}, report.Task("ranking with terms", len(queries))
	for i, query := range queries {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		f.score(query, func(scores []float32) {
			if hits := t.best(scores, depth); len(hits) > 0 {
				rankings[query.ID] = hits
			}
		})
		done(i + 1)
	}
	return rankings, nil
}

// best gives the documents that match, down to some depth. Ties go to the greater id, as in trec_eval.
func (t *termsRetriever) best(scores []float32, depth int) (hits []eval.Hit) {
	const noMatch = 1e-4 // what rounding may leave of a forgotten query's score
	trim := func() {
		slices.SortFunc(hits, func(a, b eval.Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), strings.Compare(b.Doc, a.Doc)) })
		hits = hits[:min(depth, len(hits))]
	}
	least := float32(noMatch)
	for doc, score := range scores {
		if score < least {
			continue
		}
		hits = append(hits, eval.Hit{Doc: t.Corpus.ID(doc), Score: float64(score)})
		if depth > 0 && len(hits)/2 >= depth {
			trim()
			least = float32(hits[depth-1].Score)
		}
	}
	trim()
	return hits
}

func (t *termsRetriever) Score(_ context.Context, query corpus.Query, docs []int) ([]float64, error) {
	f, err := t.open(nil)
	if err != nil {
		return nil, err
	}
	var picked []float64
	f.score(query, func(scores []float32) { picked = pick(scores, docs) })
	return picked, nil
}

func (t *termsRetriever) scoreAll(_ context.Context, queries []corpus.Query) ([][]float32, error) {
	f, err := t.open(nil)
	if err != nil {
		return nil, err
	}
	all := make([][]float32, len(queries))
	for i, query := range queries {
		all[i] = make([]float32, t.Corpus.Len())
		f.fill(query, all[i])
	}
	return all, nil
}

func (t *termsRetriever) Describe(int) (settings string, step *int) {
	f, err := t.open(nil)
	if err != nil {
		return "", nil // Retrieve reports it
	}
	return fmt.Sprintf("training queries %g, word pairs %g", f.mix.Asked, f.mix.Pairs), nil
}
