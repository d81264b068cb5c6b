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
	"ddro/engine/t5"
	"ddro/engine/text"
	"ddro/engine/train"
)

// prepare makes a table, unless a checkpoint has learnt it: one made again might differ.
func (w *Workspace) prepare(ctx context.Context, name string, c config.Config, report reporter) error {
	dir := w.path("prepared", name)
	runs, _ := w.Runs()
	for _, r := range runs {
		if _, begun := r.Latest(); !begun || r.Docids != name {
			continue
		}
		if r.Kind == run.Imported {
			return fmt.Errorf("%s is missing, and held the docids of %s: restore it, or import the checkpoint again", dir, r.ID)
		}
		return fmt.Errorf("%s is missing, and held the docids that %s learnt: restore it, or delete the runs that use it and train again", dir, r.ID)
	}
	if today, err := w.catalog.DocidsName(c); err != nil {
		return err
	} else if today != name {
		return fmt.Errorf("%s is missing, and today's data would give other docids: run \"ddro train\" to make new runs", dir)
	}
	if c.Docid.Kind == "pq" {
		return w.preparePQ(ctx, dir, c, report)
	}
	return w.prepareTU(ctx, dir, c, report)
}

func (w *Workspace) prepareTU(ctx context.Context, dir string, c config.Config, report reporter) error {
	names, progress := make([]string, w.corpus.Len()), report.Task("naming documents", w.corpus.Len())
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
		docids[i] = train.TruncateWithEOS(tokenizer.Encode(name), c.Docid.MaxTokens)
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
	progress := report.Task("counting words", w.corpus.Len())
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
