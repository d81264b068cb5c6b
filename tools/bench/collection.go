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
	searched  []corpus.Query // of the test split
	// studied are the training queries of the documents that the searched ones ask for. The weights are
	// trained on these alone: a few minutes could not teach a model all of a large corpus.
	studied []corpus.Query
}

var collections = map[string]struct {
	folder   string
	searched int
	steps    int // that train its weights under `trie`
}{"tu": {"squad-lead", 1000, 350}, "pq": {"squad-paragraphs", 250, 120}}

func (b *bench) open(kind string) (c *collection, err error) {
	c = &collection{kind: kind, dir: filepath.Join(b.dir, kind)}
	c.tokenizer, err = text.Load(b.pretrained)
	if err != nil {
		return nil, err
	}
	c.Corpus, err = corpus.Open(corpus.Source{Path: filepath.Join(b.data, collections[kind].folder)}, c.cache(), nil)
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
	c.searched = shuffled(c.Split(corpus.Test), "searched")[:cmp.Or(b.fewQueries, collections[kind].searched)]
	c.studied = askingAlike(c.Split(corpus.Train), c.searched)
	return c, err
}

func (c *collection) cache() string  { return filepath.Join(c.dir, "cache") }
func (c *collection) docids() string { return filepath.Join(c.dir, "docids.tsv") }

func (c *collection) weights(scoring string) string { return filepath.Join(c.dir, scoring) }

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

// askingAlike gives the queries whose document is that of one of the others.
func askingAlike(queries, others []corpus.Query) []corpus.Query {
	asked := map[int]bool{}
	for _, query := range others {
		asked[query.Best()[0]] = true
	}
	return slices.DeleteFunc(slices.Clone(queries), func(q corpus.Query) bool { return !asked[q.Best()[0]] })
}

func shuffled[T any](values []T, purpose string, indexes ...int) []T {
	values = slices.Clone(values)
	train.Random(0, purpose, indexes...).Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
	return values
}
