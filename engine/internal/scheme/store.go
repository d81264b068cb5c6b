package scheme

import (
	"context"
	"fmt"

	"ddro/docid"
	"ddro/engine/analysis"
	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/changes"
	"ddro/engine/internal/memo"
	"ddro/engine/internal/prepared"
	"ddro/engine/internal/workdir"
	"ddro/engine/progress"
	"ddro/engine/text"
)

// A Store makes and reads a corpus's docid tables, each a folder under prepared/. It is safe for concurrent use.
type Store struct {
	Dir    workdir.Dir
	Corpus *corpus.Corpus

	loaded  memo.Map[string, *prepared.Docids]
	changed memo.Map[string, changes.Changes] // by the earlier documents' fingerprint
}

// Has reports whether a table has been made.
func (s *Store) Has(name string) bool { return prepared.Exists(s.Dir.Prepared(name)) }

// Table gives a table with its rows in the corpus's order. If it is absent, create is called first.
func (s *Store) Table(name string, create func() error) (*prepared.Docids, error) {
	return s.loaded.Get(name, func() (*prepared.Docids, error) {
		if !s.Has(name) {
			if err := create(); err != nil {
				return nil, err
			}
		}
		docids, err := prepared.Read(s.Dir.Prepared(name))
		if err != nil {
			return nil, err
		}
		return docids, align(docids, s.Corpus)
	})
}

// align matches a table's rows to the documents by id, and puts them in the corpus's order.
func align(docids *prepared.Docids, c *corpus.Corpus) (err error) {
	table := docids.Table
	if table.Len() != c.Len() {
		return fmt.Errorf("%s has docids for %d documents, and the corpus has %d", docids.Dir, table.Len(), c.Len())
	}
	ordered := true
	for row := 0; row < table.Len() && ordered; row++ {
		ordered = table.Doc(row) == c.ID(row)
	}
	if ordered {
		return nil
	}
	tokens := make([][]int32, c.Len())
	for row := range table.Len() {
		doc, found := c.Index(table.Doc(row))
		if !found {
			return fmt.Errorf("%s has a docid for %q, and the corpus has no such document", docids.Dir, table.Doc(row))
		}
		tokens[doc] = table.Docid(row)
	}
	docids.Table, err = newTable(c, tokens)
	if err != nil {
		return err
	}
	docids.Trie, err = docid.NewTrie(docids.Table)
	return err
}

func newTable(c *corpus.Corpus, docids [][]int32) (*docid.Table, error) {
	ids := make([]string, c.Len())
	for i := range ids {
		ids[i] = c.ID(i)
	}
	return docid.NewTable(ids, docids)
}

// A Recipe is what a table is made from.
type Recipe struct {
	Settings   config.Config
	Hardware   config.Config // today's settings, which say where an encoder computes
	EncoderRun string        // the checkpoint of the run that EncoderRun asks for, if it does
}

// Make fits the recipe's scheme to the corpus, and stores its table.
func (s *Store) Make(ctx context.Context, name string, recipe Recipe, report progress.Reporter) error {
	c := recipe.Settings
	if err := Check(c); err != nil {
		return err
	}
	fitted, err := schemes[c.Docid.Kind].Fit(ctx, c, s.material(ctx, recipe, report))
	if err != nil {
		return err
	}
	return s.write(name, c.Docid.Kind, fitted)
}

func (s *Store) material(ctx context.Context, recipe Recipe, report progress.Reporter) Material {
	c := recipe.Settings
	return Material{
		Corpus:  s.Corpus,
		Report:  report,
		Stemmer: analysis.Stemmer(c.Language),
		Tokenizer: func(keep []string) (*text.Tokenizer, int, error) {
			return s.tokenizer(ctx, c, keep, report)
		},
		Vectors: func(accept func(width int) error) ([]float32, error) {
			return s.vectors(ctx, recipe, accept, report)
		},
	}
}

func (s *Store) write(name, kind string, fitted Fitted) error {
	table, err := newTable(s.Corpus, fitted.Docids)
	if err != nil {
		return err
	}
	fitted.Kind = kind
	return prepared.Write(s.Dir.Prepared(name), fitted.Manifest, table, fitted.Tokenizer, fitted.Files)
}
