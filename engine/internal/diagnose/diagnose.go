// Package diagnose says why a query, or a split's queries, went wrong. It sets what a model did beside what
// the collection holds.
package diagnose

import (
	"slices"

	"ddro/engine/analysis"
	"ddro/engine/bm25"
	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/diagnosis"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/coverage"
	"ddro/engine/internal/evaluate"
	"ddro/engine/internal/memo"
	"ddro/engine/internal/retriever"
	"ddro/engine/internal/spelling"
	"ddro/engine/internal/workdir"
	"ddro/engine/progress"
)

// A Diagnoser works on one collection. It loads what it needs when it is first asked, and is safe for concurrent use.
type Diagnoser struct {
	Corpus     *corpus.Corpus
	Cache      string // a folder
	Today      func() config.Config
	Indexes    *retriever.Indexes
	Evaluator  evaluate.Evaluator
	QueriesFor func(doc int) []corpus.Query // the training queries that a document answers
	Taught     func(query string) bool      // whether feedback has given it an answer

	lexicons   memo.Map[string, *lexicon]
	dictionary memo.Map[struct{}, spelling.Dictionary]
}

// A lexicon is what the collection's words can tell.
type lexicon struct {
	*coverage.Index
	bm25       *bm25.Index
	thresholds coverage.Thresholds
	textless   bool // an imported checkpoint's documents have only ids, so their words tell nothing
}

// wordsKey identifies how text is cut into terms, and how BM25 scores them.
func wordsKey(c config.Config) string {
	return cache.Key(c.BM25, c.Stemmer(), c.Language, analysis.Version, coverage.Version)
}

func (d *Diagnoser) lexicon(report progress.Reporter) (*lexicon, error) {
	today := d.Today()
	return d.lexicons.Get(wordsKey(today), func() (*lexicon, error) {
		index, err := d.Indexes.Open(today, report)
		if err != nil {
			return nil, err
		}
		key := cache.Key(wordsKey(today), d.Corpus.Fingerprint())
		training, err := cache.Value(d.Cache, "coverage", key, func() (coverage.Training, error) {
			return coverage.CountTraining(index, d.realQueries(corpus.Train)), nil
		})
		if err != nil {
			return nil, err
		}
		l := &lexicon{Index: coverage.New(index, d.Corpus.Len(), training, today.Language), bm25: index, textless: workdir.Textless(today)}
		l.thresholds, err = cache.Value(d.Cache, "thresholds", key, func() (coverage.Thresholds, error) {
			return l.Thresholds(d.realQueries(corpus.Dev)), nil
		})
		return l, err
	})
}

// realQueries leaves out pseudo-queries: as spans of the text, they say nothing of how people ask.
func (d *Diagnoser) realQueries(split string) []corpus.Query {
	if d.Corpus.IsPseudo(split) {
		return nil
	}
	return d.Corpus.Split(split)
}

func (d *Diagnoser) support(l *lexicon, query string) diagnosis.Support {
	if l.textless {
		return diagnosis.Support{}
	}
	match := l.Match(query)
	return diagnosis.Support{Unanswered: match.Unanswered(l.thresholds) && !d.Taught(query), Unknown: match.Unknown, Missing: match.Missing}
}

// bm25Ranks gives a function from a document to its rank, which is 0 below diagnosis.BM25Depth.
func (l *lexicon) bm25Ranks(query string) func(doc int) int {
	hits := l.bm25.Search(query, diagnosis.BM25Depth)
	return func(doc int) int {
		return 1 + slices.IndexFunc(hits, func(hit bm25.Hit) bool { return hit.Doc == doc })
	}
}
