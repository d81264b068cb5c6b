package main

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"ddro/docid"
	"ddro/engine/corpus"
	"ddro/engine/t5"
	"ddro/engine/text"
	"ddro/engine/train"
)

// The paper's settings.
const (
	parts, codes = 24, 256
	inputTokens  = 64
	docidTokens  = 99
)

// A collection is a corpus under one kind of docid.
type collection struct {
	*corpus.Corpus
	kind, dir string
	tokenizer *text.Tokenizer
	table     *docid.Table
	// studied are the training queries of the documents that have the most, in random order. The weights
	// are trained on them and searched with them: a minute's training could not learn the whole corpus.
	studied []corpus.Query
}

var folders = map[string]string{"tu": "squad-lead", "pq": "squad-paragraphs"}

func (b *bench) open(kind string) (c *collection, err error) {
	c = &collection{kind: kind, dir: filepath.Join(b.dir, kind)}
	c.tokenizer, err = text.Load(b.pretrained)
	if err != nil {
		return nil, err
	}
	c.Corpus, err = corpus.Open(corpus.Source{Path: filepath.Join(b.data, folders[kind])}, c.cache(), nil)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(c.docids()); errors.Is(err, fs.ErrNotExist) {
		say("making %s docids", kind)
		if err := c.writeDocids(); err != nil {
			return nil, err
		}
	}
	c.table, _, err = readDocids(c.docids())
	c.studied = mostAsked(c.Split(corpus.Train), b.queries)
	return c, err
}

func (c *collection) cache() string  { return filepath.Join(c.dir, "cache") }
func (c *collection) docids() string { return filepath.Join(c.dir, "docids.tsv") }

func (c *collection) vocabulary() int {
	if c.kind == "pq" {
		return t5.Small().Vocabulary + parts*codes
	}
	return t5.Small().Vocabulary
}

func (c *collection) input(query corpus.Query) []int32 {
	return train.TruncateWithEOS(c.tokenizer.Encode(strings.ToLower(query.Text)), inputTokens)
}

func (c *collection) writeDocids() error {
	ids, docids := make([]string, c.Len()), make([][]int32, c.Len())
	for i := range ids {
		doc := c.Document(i)
		ids[i], docids[i] = doc.ID, train.TruncateWithEOS(c.tokenizer.Encode(docid.TU(doc.Title, doc.URL, doc.Text)), docidTokens)
	}
	if c.kind == "pq" {
		vectors := project(c.Corpus)
		codebook, err := docid.TrainPQ(vectors, embeddingWidth, parts, codes, 0)
		if err != nil {
			return err
		}
		docids = codebook.Docids(vectors, int32(t5.Small().Vocabulary))
	}
	table, err := docid.NewTable(ids, docids)
	if err != nil {
		return err
	}
	var rows bytes.Buffer
	if err := table.Write(&rows); err != nil {
		return err
	}
	return renameio.WriteFile(c.docids(), rows.Bytes(), 0o666)
}

func mostAsked(queries []corpus.Query, n int) []corpus.Query {
	doc, asked := func(q corpus.Query) int { return q.Best()[0] }, map[int]int{}
	for _, query := range queries {
		asked[doc(query)]++
	}
	slices.SortStableFunc(queries, func(a, b corpus.Query) int {
		return cmp.Or(asked[doc(b)]-asked[doc(a)], doc(a)-doc(b))
	})
	return shuffled(queries[:n], "studied")
}

func shuffled[T any](values []T, purpose string, indexes ...int) []T {
	values = slices.Clone(values)
	train.Random(0, purpose, indexes...).Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
	return values
}
