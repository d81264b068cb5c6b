package engine

import (
	"context"
	"fmt"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/prepared"
	"ddro/engine/run"
	"ddro/engine/search"
	"ddro/engine/train"
)

// Index gives a run's docid table and trie. For BM25, for a run file or for "" it gives those of
// today's settings, which it makes if need be; the error matches ErrNoCheckpoint while PQ waits for its TU run.
func (w *Workspace) Index(ctx context.Context, system string) (*search.Index, error) {
	var r *run.Run
	var docids *prepared.Docids
	var err error
	if system != "" && system != BM25 {
		r, err = w.Run(system)
		if err != nil {
			return nil, err
		}
	}
	if r == nil || r.Kind == run.External {
		docids, err = w.todaysDocids(ctx)
	} else {
		docids, err = w.docidsOf(ctx, r, nil)
	}
	if err != nil {
		return nil, err
	}
	return w.index(docids), nil
}

func (w *Workspace) index(docids *prepared.Docids) *search.Index { return docids.Index(w.corpus.Title) }

func (w *Workspace) hasDocids(name string) bool { return prepared.Exists(w.path("prepared", name)) }

func (w *Workspace) todaysDocids(ctx context.Context) (*prepared.Docids, error) {
	c := w.Config()
	if c.DDRO.Reference != "" {
		reference, err := w.Run(c.DDRO.Reference)
		if err != nil {
			return nil, err
		}
		return w.docidsOf(ctx, reference, nil)
	}
	name, err := w.catalog.DocidsName(c)
	if err != nil {
		return nil, err
	}
	return w.docids(ctx, name, c, nil)
}

func (w *Workspace) docidsOf(ctx context.Context, r *run.Run, report reporter) (*prepared.Docids, error) {
	if r.Data.Documents != w.corpus.Fingerprint().Documents {
		return nil, fmt.Errorf("the documents have changed since %s was trained: restore them to use it, or run \"ddro train\" to make new runs", r.ID)
	}
	return w.docids(ctx, r.Docids, r.Settings, report)
}

// docids reads a folder under prepared/. If it is absent, it is made first from the settings.
func (w *Workspace) docids(ctx context.Context, name string, c config.Config, report reporter) (*prepared.Docids, error) {
	return w.tables.Get(name, func() (*prepared.Docids, error) {
		dir := w.path("prepared", name)
		if !prepared.Exists(dir) {
			if err := w.prepare(ctx, name, c, report); err != nil {
				return nil, err
			}
		}
		docids, err := prepared.Read(dir)
		if err == nil && docids.Table.Len() != w.corpus.Len() {
			err = fmt.Errorf("%s has docids for %d documents, and the corpus has %d", dir, docids.Table.Len(), w.corpus.Len())
		}
		return docids, err
	})
}

// inputOf is a query as a model reads it.
func inputOf(docids *prepared.Docids, c config.Config, query string) []int32 {
	if input, given := docids.Inputs[query]; given {
		return input
	}
	return train.TruncateWithEOS(docids.Encode(query), c.Model.InputTokens)
}

func inputsOf(docids *prepared.Docids, c config.Config, queries []corpus.Query) [][]int32 {
	inputs := make([][]int32, len(queries))
	for i, query := range queries {
		inputs[i] = inputOf(docids, c, query.Text)
	}
	return inputs
}
