package engine

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"ddro/docid"
	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/prepared"
	"ddro/engine/run"
	"ddro/engine/search"
	"ddro/engine/t5"
	"ddro/engine/text"
	"ddro/engine/train"
)

// Index gives a run's docid table and trie. For BM25, for a run file or for "" it gives those of
// today's settings, which it makes if need be; the error matches ErrNoCheckpoint while PQ waits for its TU run.
func (w *Workspace) Index(ctx context.Context, system string) (*search.Index, error) {
	var r *run.Run
	var docids *prepared.Docids
	var err error
	if system != "" && system != BM25 {
		if r, err = w.Run(system); err != nil {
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
	name, err := w.docidsName(c)
	if err != nil {
		return nil, err
	}
	return w.docids(ctx, name, &c, nil)
}

func (w *Workspace) docidsOf(ctx context.Context, r *run.Run, report reporter) (*prepared.Docids, error) {
	if r.Data.Documents != w.corpus.Fingerprint().Documents {
		return nil, fmt.Errorf("the documents have changed since %s was trained: restore them to use it, or run \"ddro train\" to make new runs", r.ID)
	}
	// A table made again might not be the one that a checkpoint learnt.
	if _, begun := r.Latest(); begun || r.Kind == run.Imported {
		return w.docids(ctx, r.Docids, nil, report)
	}
	return w.docids(ctx, r.Docids, &r.Settings, report)
}

// docids reads a folder under prepared/. If it is absent and there are settings, it is made first.
func (w *Workspace) docids(ctx context.Context, name string, c *config.Config, report reporter) (*prepared.Docids, error) {
	return w.tables.get(name, func() (*prepared.Docids, error) {
		dir, prepare := w.path("prepared", name), w.prepareTU
		if c != nil && !prepared.Exists(dir) {
			if c.Docid.Kind == "pq" {
				prepare = w.preparePQ
			}
			if err := prepare(ctx, dir, *c, report); err != nil {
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

func (w *Workspace) prepareTU(ctx context.Context, dir string, c config.Config, report reporter) error {
	names, progress := make([]string, w.corpus.Len()), report.of("naming documents", w.corpus.Len())
	for i := range names {
		doc := w.corpus.Document(i)
		names[i] = docid.TU(doc.Title, doc.URL, doc.Text)
		progress(i)
	}
	tokenizer, size, err := w.vocabulary(ctx, c, names, report)
	if err != nil {
		return err
	}
	docids := make([][]int32, len(names))
	for i, name := range names {
		docids[i] = train.Close(tokenizer.Encode(name), c.Docid.MaxTokens)
	}
	m := prepared.Manifest{Vocabulary: size}
	if c.Docid.Unique {
		m.Numbered = colliding(docids)
		var numbers []int32
		for n := 1; n < 100; n++ {
			if tokens := tokenizer.Encode(strconv.Itoa(n)); len(tokens) == 1 {
				numbers = append(numbers, tokens[0])
			}
		}
		docids = docid.UniqueTU(docids, numbers)
	}
	return w.writeDocids(dir, m, docids, tokenizer, nil)
}

// colliding counts the documents that share a docid with another.
func colliding(docids [][]int32) (n int) {
	sorted := slices.SortedFunc(slices.Values(docids), slices.Compare)
	for i, tokens := range sorted {
		if i > 0 && slices.Equal(tokens, sorted[i-1]) || i+1 < len(sorted) && slices.Equal(tokens, sorted[i+1]) {
			n++
		}
	}
	return n
}

func (w *Workspace) writeDocids(dir string, m prepared.Manifest, docids [][]int32, tokenizer *text.Tokenizer, files map[string][]byte) error {
	ids := make([]string, w.corpus.Len())
	for i := range ids {
		ids[i] = w.corpus.ID(i)
	}
	table, err := docid.NewTable(ids, docids)
	if err != nil {
		return err
	}
	return prepared.Write(dir, m, table, tokenizer, files)
}

// vocabulary gives the base model's tokenizer and the size of its embedding table, or builds one from
// the documents and training queries, in which every word of `keep` is a token.
func (w *Workspace) vocabulary(ctx context.Context, c config.Config, keep []string, report reporter) (*text.Tokenizer, int, error) {
	if c.Model.Base != "" {
		dir, err := w.modelFolder(ctx, c.Model.Base, report)
		if err != nil {
			return nil, 0, err
		}
		shape, err := t5.ReadConfig(dir)
		if err != nil {
			return nil, 0, err
		}
		tokenizer, err := text.Load(dir)
		return tokenizer, shape.Vocabulary, err
	}
	progress := report.of("counting words", w.corpus.Len())
	tokenizer, err := text.Build(func(yield func(string) bool) {
		for i := 0; i < w.corpus.Len() && ctx.Err() == nil; i++ {
			if doc := w.corpus.Document(i); !yield(doc.Title) || !yield(doc.Text) {
				return
			}
			progress(i)
		}
		for _, query := range w.corpus.Split(corpus.Train) {
			if !yield(query.Text) {
				return
			}
		}
	}, text.BuildOptions{Words: c.Model.Words, Keep: keep, SplitInflections: true})
	if err != nil {
		return nil, 0, err
	}
	return tokenizer, tokenizer.Size(), ctx.Err()
}

// inputOf is a query as a model reads it.
func inputOf(docids *prepared.Docids, c config.Config, query string) []int32 {
	if input, given := docids.Inputs[query]; given {
		return input
	}
	return train.Close(docids.Encode(query), c.Model.InputTokens)
}

func inputsOf(docids *prepared.Docids, c config.Config, queries []corpus.Query) [][]int32 {
	inputs := make([][]int32, len(queries))
	for i, query := range queries {
		inputs[i] = inputOf(docids, c, query.Text)
	}
	return inputs
}
