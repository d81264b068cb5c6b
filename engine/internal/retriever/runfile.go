package retriever

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"ddro/engine/corpus"
	"ddro/engine/progress"
	"ddro/eval"
)

// RunFileName is where an imported run file is kept, in its run's folder.
const RunFileName = "rankings.trec"

// A runFile is someone's rankings, by query id.
type runFile struct {
	name, key string
	corpus    *corpus.Corpus
	rankings  eval.Run
	others    map[idAndText]bool // the queries of the splits that it is not for, whose ids may be those of its own
	byText    map[string][]eval.Hit
}

type idAndText struct{ id, text string }

// newRunFile takes the split that the rankings are for, or "" if that is not known.
func newRunFile(name, key string, c *corpus.Corpus, rankings eval.Run, split string) *runFile {
	if split == "" {
		split, _ = c.RankedSplit(rankings) // An import asks where it is in doubt. For any other file the likeliest must do.
	}
	f := &runFile{name: name, key: key, corpus: c, rankings: rankings, others: map[idAndText]bool{}, byText: map[string][]eval.Hit{}}
	for _, query := range c.Judged("") {
		f.others[idAndText{query.ID, query.Text}] = true
	}
	for _, query := range slices.Backward(c.Judged(split)) {
		delete(f.others, idAndText{query.ID, query.Text})
		if hits := rankings[query.ID]; len(hits) > 0 {
			f.byText[looseText(query)] = hits
		}
	}
	return f
}

func (f *runFile) Key() (string, error) { return f.key, nil }

func (f *runFile) Covers(query corpus.Query) bool {
	hits, _ := f.hits(query)
	return slices.ContainsFunc(hits, func(hit eval.Hit) bool {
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

// hits finds a typed query among the judged ones by its text. It refuses one that it lacks, unless that is one of a batch.
func (f *runFile) hits(query corpus.Query) ([]eval.Hit, error) {
	if !isTyped(query) {
		if f.others[idAndText{query.ID, query.Text}] {
			return nil, nil
		}
		return f.rankings[query.ID], nil
	}
	hits := f.byText[looseText(query)]
	if hits == nil && query.ID == "" {
		return nil, fmt.Errorf("%s is a run file, and has no ranking for this query: choose a judged one", f.name)
	}
	return hits, nil
}

func looseText(query corpus.Query) string { return strings.ToLower(strings.TrimSpace(query.Text)) }
