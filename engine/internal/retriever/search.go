package retriever

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/progress"
	"ddro/engine/search"
	"ddro/eval"
)

// longestQuery is in bytes.
const longestQuery = 1 << 16

// A Searcher walks a trie, so it obeys all of a search's options, and gives docids and a trace. It is
// a model, alone or guided.
type Searcher interface {
	Retriever
	// Options are those that it searches with unless the caller has others.
	Options() search.Options
	Search(ctx context.Context, query string, options search.Options) (search.Answer, error)
	Explain(ctx context.Context, query string, doc int, options search.Options) (search.Explanation, error)
	Tokens(ctx context.Context, query string, doc int) ([]search.Token, error)
}

// ModelOf gives the model that a system is, or that it guides. It is nil for any other system.
func ModelOf(r Retriever) *Model {
	if guided, ok := r.(Guided); ok {
		return guided.Model
	}
	m, _ := r.(*Model)
	return m
}

// DefaultOptions are those of the settings.
func DefaultOptions(c config.Config) search.Options {
	return search.Options{Beams: c.Search.Beams, K: TopK, LengthPenalty: c.Search.LengthPenalty}
}

// Search answers one typed query with any retriever. A hit that the corpus lacks is left out, and the
// others keep their ranks.
func Search(ctx context.Context, r Retriever, c *corpus.Corpus, query string, options search.Options) (search.Answer, error) {
	if err := checkQuery(query, options); err != nil {
		return search.Answer{}, err
	}
	if searcher, ok := r.(Searcher); ok {
		return searcher.Search(ctx, query, options)
	}
	// With no queries it only loads, which is no part of the search's time.
	if _, err := r.Retrieve(ctx, nil, options.K, loading(options)); err != nil {
		return search.Answer{}, err
	}
	start := time.Now()
	rankings, err := r.Retrieve(ctx, []corpus.Query{{Text: query}}, options.K, nil)
	if err != nil {
		return search.Answer{}, err
	}
	answer := search.Answer{Options: options, Results: asResults(c, rankings[""])}
	answer.Elapsed = time.Since(start)
	if d, ok := r.(Describer); ok {
		answer.Method, _ = d.Describe(options.K)
	}
	return answer, nil
}

func loading(options search.Options) progress.Reporter {
	return func(u progress.Update) {
		if options.Loading != nil {
			options.Loading(u.Task, u.Done, u.Total)
		}
	}
}

func asResults(c *corpus.Corpus, hits []eval.Hit) []search.Result {
	results := make([]search.Result, 0, len(hits))
	for i, hit := range hits {
		if doc, known := c.Index(hit.Doc); known {
			results = append(results, search.Result{Rank: i + 1, Doc: hit.Doc, Title: c.Title(doc), Score: hit.Score, Index: doc})
		}
	}
	return results
}

// AsRun gives the answers to some queries as rankings.
func AsRun(queries []corpus.Query, answers []search.Answer) eval.Run {
	rankings := eval.Run{}
	for i, answer := range answers {
		for _, result := range answer.Results {
			rankings[queries[i].ID] = append(rankings[queries[i].ID], eval.Hit{Doc: result.Doc, Score: result.Score})
		}
	}
	return rankings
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
