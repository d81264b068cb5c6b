package diagnose

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"ddro/engine/corpus"
	"ddro/engine/diagnosis"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/evaluate"
	"ddro/engine/internal/retriever"
	"ddro/engine/progress"
	"ddro/engine/search"
	"ddro/eval"
)

// Misses finds the queries of a split that have no answer in a system's top k, and the causes of each. An
// answer is a document with the query's best grade. Queries that the system learnt are left out, as in a table.
// The result is cached, as rankings are.
func (d *Diagnoser) Misses(ctx context.Context, r retriever.Retriever, split string, k int, report progress.Reporter) (diagnosis.Misses, error) {
	if k < 1 || k > retriever.TopK {
		return diagnosis.Misses{}, fmt.Errorf("the cut for a miss must be from 1 to %d, not %d", retriever.TopK, k)
	}
	queries, err := d.Evaluator.Queries(split)
	if err != nil {
		return diagnosis.Misses{}, err
	}
	return evaluate.Cached(d.Evaluator, r, "misses", cache.Key(split, k, wordsKey(d.Today())), func() (found diagnosis.Misses, err error) {
		rankings, err := d.Evaluator.Rankings(ctx, r, split, retriever.TopK, report)
		if err != nil {
			return found, err
		}
		l, err := d.lexicon(report)
		if err != nil {
			return found, err
		}
		learnt, err := d.Evaluator.LeftOut(r, split)
		if err != nil {
			return found, err
		}
		s := survey{Diagnoser: d, words: l, k: k, hubs: hubs(d.Corpus, queries, rankings)}
		s.model, _ = r.(retriever.Searcher)
		done := report.Task("explaining misses", len(queries))
		for i, query := range queries {
			done(i)
			if len(query.Best()) == 0 || strings.TrimSpace(query.Text) == "" {
				continue
			}
			if learnt.Has(query.Text) {
				found.LeftOut++
				continue
			}
			found.Queries++
			miss, err := s.examine(ctx, query, topTen(d.Corpus, rankings[query.ID]))
			if err != nil {
				return found, err
			}
			if miss != nil {
				found.Misses = append(found.Misses, *miss)
			}
		}
		return found, nil
	})
}

// topTen gives hits as documents. One that the corpus lacks keeps its place, as −1.
func topTen(c *corpus.Corpus, hits []eval.Hit) []int {
	docs := make([]int, min(len(hits), retriever.TopK))
	for i := range docs {
		doc, known := c.Index(hits[i].Doc)
		if !known {
			doc = -1
		}
		docs[i] = doc
	}
	return docs
}

// A survey is what the misses of one system have in common.
type survey struct {
	*Diagnoser
	words *lexicon
	model retriever.Searcher // guided or not; nil for any other system
	k     int
	hubs  map[int]bool
}

// examine gives nil for a query that is not missed.
func (s survey) examine(ctx context.Context, query corpus.Query, ranking []int) (*diagnosis.Miss, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	answers := query.Best()
	rank := 1 + slices.IndexFunc(ranking, func(doc int) bool { return slices.Contains(answers, doc) })
	if rank >= 1 && rank <= s.k {
		return nil, nil
	}
	doc, err := s.closest(ctx, query, ranking, rank)
	if err != nil {
		return nil, err
	}
	e := evidence{query: query, doc: doc, bm25Rank: s.words.bm25Ranks(query.Text)(doc)}
	e.above = slices.DeleteFunc(slices.Clone(ranking[:min(s.k, len(ranking))]), func(doc int) bool { return doc < 0 })
	if s.model != nil {
		if err := s.askModel(ctx, &e); err != nil {
			return nil, err
		}
	}
	miss := &diagnosis.Miss{
		Query: query.ID, Text: query.Text, Doc: s.Corpus.ID(doc),
		Rank: rank, ExactRank: e.verdict.ExactRank, BM25Rank: e.bm25Rank, Causes: s.causes(e),
	}
	if len(e.above) > 0 {
		miss.Winner = s.Corpus.ID(e.above[0])
	}
	return miss, nil
}

// closest picks the answer that the ranking has first, or else the one that the model scores highest.
func (s survey) closest(ctx context.Context, query corpus.Query, ranking []int, rank int) (int, error) {
	answers := query.Best()
	switch {
	case rank > 0:
		return ranking[rank-1], nil
	case len(answers) == 1 || s.model == nil:
		return answers[0], nil
	}
	scores, err := s.model.Score(ctx, query, answers)
	if err != nil {
		return 0, err
	}
	return answers[slices.Index(scores, slices.Max(scores))], nil
}

func (s survey) askModel(ctx context.Context, e *evidence) (err error) {
	options := s.model.Options()
	options.K = s.k
	e.verdict, err = s.model.Explain(ctx, e.query.Text, e.doc, options)
	if err != nil {
		return err
	}
	return retriever.ModelOf(s.model).Probe(ctx, func(p retriever.Probe) error {
		e.unknown = slices.DeleteFunc(read(p, e.query.Text, s.words.inCollection).UnknownWords(), s.words.IsFunction)
		if len(e.above) > 0 && hasBranches(p.Index(), e.verdict) {
			e.fork = p.Index().Fork(e.doc, e.above[0])
		}
		return nil
	})
}

// hasBranches is false where one choice picks among all documents, as with atomic docids.
func hasBranches(index *search.Index, verdict search.Explanation) bool {
	return !slices.ContainsFunc(verdict.Tokens, func(t search.Token) bool { return t.Choices >= index.Table.Len() })
}
