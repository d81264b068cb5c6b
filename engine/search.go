package engine

import (
	"cmp"
	"context"
	"fmt"

	"ddro/engine/corpus"
	"ddro/engine/diagnosis"
	"ddro/engine/internal/retriever"
	"ddro/engine/search"
)

// SearchOptions are the settings that a system is searched with unless the caller has others.
func (w *Workspace) SearchOptions(system string) search.Options {
	r, _ := w.systems.named(system) // a search reports what is wrong
	if searcher, ok := r.(retriever.Searcher); ok {
		return searcher.Options()
	}
	return retriever.DefaultOptions(w.Config())
}

// Search ranks documents for a query. A run's model is loaded when it is first needed, and again when
// its best checkpoint moves. Only a model has beams and a trace, and a run file knows only judged queries.
func (w *Workspace) Search(ctx context.Context, system, query string, options search.Options) (search.Answer, error) {
	return whileOpen(ctx, w.calls, func(ctx context.Context) (search.Answer, error) {
		r, err := w.systems.named(system)
		if err != nil {
			return search.Answer{}, err
		}
		return retriever.Search(ctx, r, w.corpus, query, options)
	})
}

// Explain says why a run's search for a query did or did not return a document, and what each word had to do with it.
func (w *Workspace) Explain(ctx context.Context, system, query string, doc int, options search.Options) (diagnosis.Explanation, error) {
	return whileOpen(ctx, w.calls, func(ctx context.Context) (diagnosis.Explanation, error) {
		m, err := w.systems.searcher(system)
		if err := cmp.Or(checkDoc(w.corpus, doc), err); err != nil {
			return diagnosis.Explanation{}, err
		}
		verdict, err := m.Explain(ctx, query, doc, options)
		if alone, unguided := m.(*retriever.Model); unguided && err == nil {
			err = w.systems.tryGuide(ctx, alone, query, doc, options, &verdict)
		}
		if err != nil {
			return diagnosis.Explanation{}, err
		}
		return w.diagnoser.Explain(ctx, m, query, doc, verdict, options)
	})
}

// Tokens scores a document's docid for a query, token by token.
func (w *Workspace) Tokens(ctx context.Context, system, query string, doc int) ([]search.Token, error) {
	return whileOpen(ctx, w.calls, func(ctx context.Context) ([]search.Token, error) {
		m, err := w.systems.searcher(system)
		if err := cmp.Or(checkDoc(w.corpus, doc), err); err != nil {
			return nil, err
		}
		return m.Tokens(ctx, query, doc)
	})
}

// Index gives a run's docid table and trie. For a system that has none, or for "", it gives those of
// today's settings, which it makes if need be; the error matches ErrNoCheckpoint while they wait for a TU run.
func (w *Workspace) Index(ctx context.Context, system string) (*search.Index, error) {
	return whileOpen(ctx, w.calls, func(ctx context.Context) (*search.Index, error) {
		docids, err := w.systems.docids(ctx, system)
		if err != nil {
			return nil, err
		}
		return docids.Index(w.corpus.Title), nil
	})
}

func checkDoc(c *corpus.Corpus, doc int) error {
	if doc < 0 || doc >= c.Len() {
		return fmt.Errorf("there is no document %d: the corpus has %d", doc, c.Len())
	}
	return nil
}
