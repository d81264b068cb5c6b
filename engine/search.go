package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/policy"
	"ddro/engine/run"
	"ddro/engine/search"
)

const (
	// topK is the depth of saved rankings, and of a search unless it asks for another.
	topK = 10
	// longestQuery is in bytes.
	longestQuery = 1 << 16
)

// SearchOptions are the settings that a system is searched with unless the caller has others.
func (w *Workspace) SearchOptions(system string) search.Options {
	if r, err := w.Run(system); err == nil {
		return optionsOf(w.searchSettings(r))
	}
	return optionsOf(w.Config())
}

func optionsOf(c config.Config) search.Options {
	return search.Options{Beams: c.Search.Beams, K: topK, LengthPenalty: c.Search.LengthPenalty}
}

// Search ranks documents for a query. A run's model is loaded when it is first needed, and again when
// its best checkpoint moves. BM25 and a run file give no trace, and the latter knows only judged queries.
func (w *Workspace) Search(ctx context.Context, system, query string, options search.Options) (answer search.Answer, err error) {
	if err := checkQuery(query, options); err != nil {
		return answer, err
	}
	if system == BM25 {
		return w.searchBM25(query, options)
	}
	if r, err := w.Run(system); err == nil && r.Kind == run.External {
		return w.searchRunFile(r, query, options)
	}
	err = w.withQuery(ctx, system, query, func(s *searcher, scorer *policy.Scorer) error {
		answers, err := search.Search(ctx, s.index, scorer, 1, options)
		if err == nil {
			answer = answers[0]
		}
		return err
	})
	return answer, err
}

// Explain says why a run's search for a query did or did not return a document.
func (w *Workspace) Explain(ctx context.Context, system, query string, doc int, options search.Options) (e search.Explanation, err error) {
	if err := errors.Join(checkQuery(query, options), w.checkDoc(doc)); err != nil {
		return e, err
	}
	err = w.withQuery(ctx, system, query, func(s *searcher, scorer *policy.Scorer) error {
		e, err = search.Explain(ctx, s.index, scorer, doc, options)
		return err
	})
	e.TrainingQueries = w.TrainingQueries(doc)
	return e, err
}

// Tokens scores a document's docid for a query, token by token.
func (w *Workspace) Tokens(ctx context.Context, system, query string, doc int) (tokens []search.Token, err error) {
	if err := w.checkDoc(doc); err != nil {
		return nil, err
	}
	err = w.withQuery(ctx, system, query, func(s *searcher, scorer *policy.Scorer) error {
		tokens, err = search.Tokens(ctx, s.index, scorer, doc)
		return err
	})
	return tokens, err
}

func (w *Workspace) withQuery(ctx context.Context, system, query string, use func(*searcher, *policy.Scorer) error) error {
	if system == BM25 {
		return errors.New("BM25 has no docids and no beam: choose a run")
	}
	r, err := w.Run(system)
	if err != nil {
		return err
	}
	return w.withModel(ctx, r, func(s *searcher) error {
		scorer := s.Scorer([][]int32{inputOf(s.docids, s.settings, query)})
		defer scorer.Close()
		return use(s, scorer)
	})
}

func checkQuery(query string, options search.Options) error {
	switch {
	case strings.TrimSpace(query) == "":
		return errors.New("the query is empty")
	case len(query) > longestQuery:
		return fmt.Errorf("the query has %d bytes, and the limit is %d", len(query), longestQuery)
	case options.K < 1:
		return fmt.Errorf("%d results were asked for: ask for one or more", options.K)
	}
	return nil
}

func (w *Workspace) checkDoc(doc int) error {
	if doc < 0 || doc >= w.corpus.Len() {
		return fmt.Errorf("there is no document %d: the corpus has %d", doc, w.corpus.Len())
	}
	return nil
}

func (w *Workspace) searchBM25(query string, options search.Options) (search.Answer, error) {
	index, err := w.bm25(w.Config().BM25, nil)
	if err != nil {
		return search.Answer{}, err
	}
	start, answer := time.Now(), search.Answer{Options: options, Results: []search.Result{}}
	for _, hit := range index.Search(query, options.K) {
		w.addResult(&answer, hit.Doc, hit.Score)
	}
	answer.Elapsed = time.Since(start)
	return answer, nil
}

func (w *Workspace) searchRunFile(r *run.Run, text string, options search.Options) (search.Answer, error) {
	rankings, err := w.runFile(r)
	if err != nil {
		return search.Answer{}, err
	}
	for _, split := range []string{corpus.Dev, corpus.Test, corpus.Train} {
		for _, query := range w.corpus.Split(split) {
			hits := rankings[query.ID]
			if len(hits) == 0 || !strings.EqualFold(strings.TrimSpace(query.Text), strings.TrimSpace(text)) {
				continue
			}
			answer := search.Answer{Options: options, Results: []search.Result{}}
			for rank, hit := range hits[:min(options.K, len(hits))] {
				if doc, known := w.corpus.Index(hit.Doc); known {
					w.addResult(&answer, doc, hit.Score)
					answer.Results[len(answer.Results)-1].Rank = rank + 1
				}
			}
			return answer, nil
		}
	}
	return search.Answer{}, fmt.Errorf("%s is a run file, and has no ranking for this query: choose a judged one", r.Name)
}

func (w *Workspace) addResult(answer *search.Answer, doc int, score float64) {
	answer.Results = append(answer.Results, search.Result{
		Rank: len(answer.Results) + 1, Doc: w.corpus.ID(doc), Title: w.corpus.Title(doc), Score: score, Index: doc,
	})
}
