// Package evaluate measures retrievers against a collection's qrels, and caches their rankings.
package evaluate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"ddro/engine/corpus"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/catalog"
	"ddro/engine/internal/retriever"
	"ddro/engine/progress"
	"ddro/engine/run"
	"ddro/eval"
)

// An Evaluator works on one collection.
type Evaluator struct {
	Corpus *corpus.Corpus
	Cache  string // a folder
	// Learnt says what runs were trained on. Rankings does not need it.
	Learnt func(...*run.Run) (catalog.Learnt, error)
}

// Rankings gives a retriever's best documents for each query of a split. They are cached, so asking
// again loads no model.
func (e Evaluator) Rankings(ctx context.Context, r retriever.Retriever, split string, depth int, report progress.Reporter) (eval.Run, error) {
	queries, err := e.Queries(split)
	if err != nil {
		return nil, err
	}
	if _, recorded := r.(retriever.Recording); recorded {
		return r.Retrieve(ctx, queries, depth, report)
	}
	return Cached(e, r, "rankings", cache.Key(split, depth), func() (eval.Run, error) { return r.Retrieve(ctx, queries, depth, report) })
}

// Remember caches rankings that a retriever has just made, for each held-out split of the same queries.
func (e Evaluator) Remember(r retriever.Retriever, queries []corpus.Query, depth int, rankings eval.Run) error {
	same := func(a, b corpus.Query) bool { return a.ID == b.ID && a.Text == b.Text }
	for _, split := range []string{corpus.Dev, corpus.Test} {
		if !slices.EqualFunc(e.Corpus.Split(split), queries, same) {
			continue
		}
		_, err := Cached(e, r, "rankings", cache.Key(split, depth), func() (eval.Run, error) { return rankings, nil })
		if err != nil {
			return err
		}
	}
	return nil
}

var errMoved = errors.New("the retriever has changed")

// Cached keeps what a retriever makes of the collection. If its key changes meanwhile, as when a
// trainer saves a better checkpoint, the value is made again under the new key.
func Cached[T any](e Evaluator, r retriever.Retriever, kind, request string, build func() (T, error)) (value T, err error) {
	for {
		key, err := r.Key()
		if err != nil {
			return value, err
		}
		value, err = cache.Value(e.Cache, kind, cache.Key(key, request, e.Corpus.Fingerprint()), func() (T, error) {
			built, err := build()
			if after, _ := r.Key(); err == nil && after != key {
				err = errMoved
			}
			return built, err
		})
		if !errors.Is(err, errMoved) {
			return value, err
		}
	}
}

// Queries gives those of a split, and refuses an unknown or empty one.
func (e Evaluator) Queries(name string) ([]corpus.Query, error) {
	if name != corpus.Train && name != corpus.Dev && name != corpus.Test {
		return nil, fmt.Errorf("there is no split %q: choose train, dev or test", name)
	}
	queries := e.Corpus.Split(name)
	if len(queries) == 0 {
		return nil, fmt.Errorf("the %s split has no queries: choose another", name)
	}
	return queries, nil
}
