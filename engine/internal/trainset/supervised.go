// Package trainset makes what a stage learns from: SFT's examples, and the preference stage's lists.
package trainset

import (
	"context"
	"slices"
	"sync"

	"ddro/engine/analysis"
	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/prepared"
	"ddro/engine/internal/retriever"
	"ddro/engine/internal/tokens"
	"ddro/engine/internal/workdir"
	"ddro/engine/progress"
	"ddro/engine/train"
)

// Supervised makes the examples of SFT and of its control. It is safe for concurrent use.
type Supervised struct {
	Dir     workdir.Dir
	Corpus  *corpus.Corpus
	Indexes *retriever.Indexes // which give each document's top terms
	Pseudo  *Pseudo

	grouped      sync.Once
	queriesByDoc map[int][]corpus.Query
}

// Documents opens the corpus as these docids' tokenizer spells it.
func (s *Supervised) Documents(ctx context.Context, c config.Config, docids *prepared.Docids, report progress.Reporter) (*tokens.Store, error) {
	index, err := s.Indexes.Open(c, report)
	if err != nil {
		return nil, err
	}
	vocabulary, err := cache.Digest(s.Dir.Cache(), docids.TokenizerFile())
	if err != nil {
		return nil, err
	}
	key := cache.Key(s.Corpus.Fingerprint().Documents, vocabulary, c.Stemmer(), analysis.Version)
	return tokens.Open(ctx, s.Dir.Cache(), key, s.Corpus, index, docids.Encode, report.Task("tokenising documents", s.Corpus.Len()))
}

// Sources gathers the material of SFT's three stages.
func (s *Supervised) Sources(ctx context.Context, c config.Config, docids *prepared.Docids, documents train.Documents, report progress.Reporter) (train.Sources, error) {
	var judged []train.Example
	for _, query := range s.Corpus.Split(corpus.Train) {
		input := docids.Encode(query.Text)
		for _, doc := range query.Best() {
			judged = append(judged, train.Example{Input: input, Doc: int32(doc)})
		}
	}
	pseudo, err := s.Pseudo.Source(ctx, c, docids, documents, report)
	limit := c.SFT.PassageTokens
	return train.Sources{
		Indexing: []train.Source{train.Passages(documents, c.SFT.Passages, limit), train.Terms(documents, limit), train.Docids(docids.Table, limit)},
		Pseudo:   []train.Source{pseudo},
		Queries:  []train.Source{train.Fixed("query", judged, c.Model.InputTokens)},
	}, err
}

// QueriesFor gives the training queries of which a document is a top-graded answer.
func (s *Supervised) QueriesFor(doc int) []corpus.Query {
	s.grouped.Do(func() {
		s.queriesByDoc = map[int][]corpus.Query{}
		for _, query := range s.Corpus.Split(corpus.Train) {
			for _, doc := range query.Best() {
				s.queriesByDoc[doc] = append(s.queriesByDoc[doc], query)
			}
		}
	})
	return slices.Clip(s.queriesByDoc[doc])
}
