package retriever

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"ddro/engine/corpus"
	"ddro/engine/internal/progress"
	"ddro/eval"
)

// RunFileName is where an imported run file is kept, in its run's folder.
const RunFileName = "rankings.trec"

// A runFile is someone's rankings, by query id.
type runFile struct {
	name, key string
	corpus    *corpus.Corpus
	rankings  eval.Run
}

func (f *runFile) Key() (string, error) { return f.key, nil }

func (f *runFile) Covers(query corpus.Query) bool {
	return slices.ContainsFunc(f.rankings[query.ID], func(hit eval.Hit) bool {
		_, known := f.corpus.Index(hit.Doc)
		return known
	})
}

// Retrieve leaves out a judged query that the file does not rank, and refuses a typed one.
func (f *runFile) Retrieve(_ context.Context, queries []corpus.Query, depth int, _ progress.Reporter) (eval.Run, error) {
	rankings := eval.Run{}
	for _, query := range queries {
		hits, err := f.hits(query)
		if err != nil {
			return nil, err
		}
		if len(hits) > 0 {
			rankings[query.ID] = slices.Clone(hits[:min(depth, len(hits))])
		}
	}
	return rankings, nil
}

// Score is −∞ for a document that the file does not rank.
func (f *runFile) Score(_ context.Context, query corpus.Query, docs []int) ([]float64, error) {
	hits, err := f.hits(query)
	if err != nil {
		return nil, err
	}
	byID := make(map[string]float64, len(hits))
	for _, hit := range hits {
		byID[hit.Doc] = hit.Score
	}
	scores := make([]float64, len(docs))
	for i, doc := range docs {
		score, ranked := byID[f.corpus.ID(doc)]
		if !ranked {
			score = math.Inf(-1)
		}
		scores[i] = score
	}
	return scores, nil
}

// hits finds a typed query, which has no ID, among the judged ones by its text.
func (f *runFile) hits(query corpus.Query) ([]eval.Hit, error) {
	if query.ID != "" {
		return f.rankings[query.ID], nil
	}
	for _, split := range []string{corpus.Dev, corpus.Test, corpus.Train} {
		for _, judged := range f.corpus.Split(split) {
			hits := f.rankings[judged.ID]
			if len(hits) > 0 && strings.EqualFold(strings.TrimSpace(judged.Text), strings.TrimSpace(query.Text)) {
				return hits, nil
			}
		}
	}
	return nil, fmt.Errorf("%s is a run file, and has no ranking for this query: choose a judged one", f.name)
}
