package retriever

import (
	"context"
	"errors"

	"ddro/engine/analysis"
	"ddro/engine/bm25"
	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/memo"
	"ddro/engine/progress"
	"ddro/eval"
)

// BM25 names the lexical baseline.
const BM25 = "bm25"

// Indexes opens a corpus's inverted index once for each setting of BM25.
type Indexes struct {
	Corpus *corpus.Corpus
	Cache  string

	opened memo.Map[bm25.Options, *bm25.Index]
}

// Open builds the index if the cache lacks it.
func (x *Indexes) Open(c config.Config, report progress.Reporter) (*bm25.Index, error) {
	options := bm25Options(c)
	return x.opened.Get(options, func() (*bm25.Index, error) {
		return bm25.Open(x.Corpus, x.Cache, options, report.Task("indexing for BM25", x.Corpus.Len()))
	})
}

func bm25Options(c config.Config) bm25.Options {
	return bm25.Options{K1: c.BM25.K1, B: c.BM25.B, Stemmer: c.Stemmer()}
}

// Close unmaps the indexes. None may be in use.
func (x *Indexes) Close() (err error) {
	for _, index := range x.opened.Values() {
		err = errors.Join(err, index.Close())
	}
	return err
}

type bm25Retriever struct {
	Sources
	settings config.Config
}

func newBM25(s Sources, c config.Config) Retriever { return bm25Retriever{s, c} }

func (b bm25Retriever) Key() (string, error) {
	return cache.Key(BM25, bm25Options(b.settings), analysis.Version), nil
}

func (b bm25Retriever) Retrieve(ctx context.Context, queries []corpus.Query, depth int, report progress.Reporter) (eval.Run, error) {
	index, err := b.Indexes.Open(b.settings, report)
	if err != nil {
		return nil, err
	}
	rankings, done := eval.Run{}, report.Task("ranking with BM25", len(queries))
	for i, query := range queries {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		found := index.Search(query.Text, depth)
		if len(found) > 0 {
			hits := make([]eval.Hit, len(found))
			for rank, hit := range found {
				hits[rank] = eval.Hit{Doc: b.Corpus.ID(hit.Doc), Score: hit.Score}
			}
			rankings[query.ID] = hits
		}
		done(i + 1)
	}
	return rankings, nil
}

// Score is 0 for a document that shares no term with the query.
func (b bm25Retriever) Score(_ context.Context, query corpus.Query, docs []int) ([]float64, error) {
	index, err := b.Indexes.Open(b.settings, nil)
	if err != nil {
		return nil, err
	}
	all, scores := index.Scores(query.Text), make([]float64, len(docs))
	for i, doc := range docs {
		scores[i] = all[doc]
	}
	return scores, nil
}

func (b bm25Retriever) scoreAll(_ context.Context, queries []corpus.Query) ([][]float32, error) {
	index, err := b.Indexes.Open(b.settings, nil)
	if err != nil {
		return nil, err
	}
	all := make([][]float32, len(queries))
	for i, query := range queries {
		all[i] = make([]float32, b.Corpus.Len())
		for doc, score := range index.Scores(query.Text) {
			all[i][doc] = float32(score)
		}
	}
	return all, nil
}
