// Package retriever is whatever ranks documents: a run's model, a run file, or a system that needs no
// run, such as BM25. One of those is one file here, and one line in the table below.
package retriever

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/memo"
	"ddro/engine/internal/workdir"
	"ddro/engine/progress"
	"ddro/engine/run"
	"ddro/eval"
)

// builtIn are the systems that every workspace with documents has. Making one must cost nothing: it
// loads what it needs when it is first asked.
var builtIn = map[string]func(Sources, config.Config) Retriever{
	BM25:  newBM25,
	Dense: newDense,
	Terms: newTerms,
}

// TopK is the depth of a search, and of saved rankings, unless the caller asks for another.
const TopK = 10

// A Retriever is safe for concurrent use.
type Retriever interface {
	// Key identifies all that its answers depend on but the collection, so that they can be cached.
	Key() (string, error)
	// Retrieve gives each query's best documents, best first, by the query's ID.
	Retrieve(ctx context.Context, queries []corpus.Query, depth int, report progress.Reporter) (eval.Run, error)
	// Score gives some documents the scores that Retrieve ranks them by.
	Score(ctx context.Context, query corpus.Query, docs []int) ([]float64, error)
}

// A Trained retriever is made of runs, and is not scored on the queries that they learnt.
type Trained interface {
	Runs() []*run.Run
}

// A Describer says what a reader of its figures should know: how it searches at some depth, and the
// step of its checkpoint if it has one.
type Describer interface {
	Describe(depth int) (settings string, step *int)
}

// A Recording has rankings for some queries only, and can rank no others.
type Recording interface {
	// Covers reports whether it ranks a document of the corpus for the query.
	Covers(query corpus.Query) bool
}

// BuiltIn lists the names of the systems that need no run.
func BuiltIn() []string { return slices.Sorted(maps.Keys(builtIn)) }

// Sources are what a built-in system draws on.
type Sources struct {
	Dir      workdir.Dir
	Corpus   *corpus.Corpus
	Indexes  *Indexes
	Encoders *Encoders
}

// A Shelf makes the retrievers that are not models, and keeps each with whatever it has loaded.
type Shelf struct {
	Sources
	kept memo.Map[string, Retriever]
}

// BuiltIn gives the system of this name under some settings. It gives nil if BuiltIn does not list it.
func (s *Shelf) BuiltIn(name string, c config.Config) (Retriever, error) {
	create, known := builtIn[name]
	if !known {
		return nil, nil
	}
	r := create(s.Sources, c)
	key, err := r.Key()
	if err != nil {
		return nil, err
	}
	return s.kept.Get(key, func() (Retriever, error) { return r, nil })
}

// RunFile reads a TREC run file, whose content the key identifies. The split that it is for may be "".
func (s *Shelf) RunFile(name, path, key, split string) (Retriever, error) {
	return s.kept.Get(key, func() (Retriever, error) {
		rankings, err := eval.ReadRun(path)
		return newRunFile(name, key, s.Corpus, rankings, split), err
	})
}

// Close frees what the retrievers hold. None may be in use.
func (s *Shelf) Close() (err error) {
	s.Encoders.Close()
	for _, r := range s.kept.Values() {
		if closer, ok := r.(io.Closer); ok {
			err = errors.Join(err, closer.Close())
		}
	}
	return err
}
