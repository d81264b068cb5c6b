// Package search finds a query's best docids by walking the docid trie under a model's scores,
// records how it did so, and explains why a document was missed.
package search

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"ddro/docid"
	"ddro/engine/config"
)

// Options shape one search.
type Options struct {
	Beams         config.Beams
	K             int // results wanted; a beam finishes no more docids than its width
	LengthPenalty float64
	Trace         bool
	Progress      func(nodes int) // called by exact search with the nodes expanded so far; may be nil
	// Loading is told what a system that is not a model does before its first search, such as embedding. It may be nil.
	Loading func(task string, done, total int)
}

// Result is one ranked document.
type Result struct {
	Rank    int     `json:"rank"`
	Doc     string  `json:"doc"`
	Docid   string  `json:"docid"`
	Title   string  `json:"title"`
	Score   float64 `json:"score"`           // LogProb after the length penalty, plus Guide
	LogProb float64 `json:"log_prob"`        // of the whole docid
	Guide   float64 `json:"guide,omitempty"` // the guide's weighted score, in a guided search
	Index   int     `json:"-"`               // in the docid table, and so in the corpus
}

// Answer is what a search found for one query.
type Answer struct {
	Results []Result
	Trace   *Trace // nil unless asked for
	Options Options
	Elapsed time.Duration // of the whole batch
	Method  string        // how a system that is not a model alone searches, if that needs saying: its encoder or its weights
}

// Rank gives a document's rank, or 0 if it is not among the results.
func (a Answer) Rank(doc int) int {
	return 1 + slices.IndexFunc(a.Results, func(r Result) bool { return r.Index == doc })
}

// Search answers the scorer's first n queries together.
func Search(ctx context.Context, index *Index, scorer Scorer, n int, options Options) ([]Answer, error) {
	start := time.Now()
	queries := make([]int, n)
	for i := range queries {
		queries[i] = i
	}
	answers, err := newScores(index, scorer).search(ctx, queries, options)
	for i := range answers {
		answers[i].Elapsed = time.Since(start)
	}
	return answers, err
}

func (s *scores) search(ctx context.Context, queries []int, options Options) ([]Answer, error) {
	walks, err := s.walk(ctx, queries, options)
	if err != nil {
		return nil, err
	}
	answers := make([]Answer, len(walks))
	for i, w := range walks {
		answers[i] = Answer{Results: s.rank(queries[i], w.finished, options), Trace: w.trace, Options: options}
		w.trace.finish(s.index, answers[i].Results)
		if s.guided() && options.Trace {
			if err := s.markSaved(ctx, queries[i], w.trace, options); err != nil {
				return nil, err
			}
		}
	}
	return answers, nil
}

func (s *scores) walk(ctx context.Context, queries []int, options Options) ([]walk, error) {
	if options.Beams == config.Exact {
		return s.exactSearch(ctx, queries, options)
	}
	return s.beamSearch(ctx, queries, options)
}

// rank turns finished docids, best first, into the top k documents. Equal scores are ordered by
// descending document id, as trec_eval orders them. A guide tells apart documents that share a docid.
func (s *scores) rank(query int, finished []hypothesis, options Options) []Result {
	x, k, results := s.index, options.K, []Result{}
	for i, h := range finished {
		if i >= k && h.score < finished[k-1].score {
			break
		}
		for _, doc := range x.Trie.Docs(h.node) {
			guide := s.guideOf(query, int(doc))
			score := x.ceiling(h.node, h.total, guide, options.LengthPenalty)
			results = append(results, Result{Doc: x.Table.Doc(int(doc)), Index: int(doc), Score: score, LogProb: h.total, Guide: guide})
		}
	}
	slices.SortFunc(results, func(a, b Result) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.Doc, a.Doc))
	})
	results = results[:min(k, len(results))]
	for i := range results {
		r := &results[i]
		r.Rank, r.Docid, r.Title = i+1, x.Spell(r.Index), x.Title(r.Index)
	}
	return results
}

// A walk is what one query's search leaves behind.
type walk struct {
	finished []hypothesis // best first
	trace    *Trace
}

// A hypothesis is a docid's prefix, or a whole docid.
type hypothesis struct {
	node   docid.Node
	parent int     // the trace's branch that it extends
	branch int     // its own, once recorded
	step   float64 // log-probability of its last token
	total  float64 // and of all its tokens
	guide  float64 // the best of the guide's scores beneath it
	score  float64 // what it is ranked by
}

func byScore(a, b hypothesis) int {
	if a.score != b.score {
		return cmp.Compare(b.score, a.score)
	}
	return cmp.Compare(a.node, b.node)
}

func penalise(logProb float64, length int, penalty float64) float64 {
	if penalty == 0 {
		return logProb
	}
	return logProb / math.Pow(float64(length), penalty)
}
