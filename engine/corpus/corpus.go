// Package corpus reads documents, queries and splits from users' files.
package corpus

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sort"

	"ddro/engine/corpus/mapped"
	"ddro/eval"
)

// The names of the splits.
const Train, Dev, Test = "train", "dev", "test"

var splitNames = []string{Train, Dev, Test}

// Document is one retrievable text. Only the ID is never empty.
type Document struct{ ID, Title, URL, Text string }

// Corpus is a collection: documents, numbered from 0 in the order of their
// files, and judged queries. It is safe for concurrent readers, and what it
// returns stays valid after Close.
type Corpus struct {
	file      *mapped.File
	fields    []byte   // every document's id, title, URL and text, end to end
	offsets   []uint64 // where each of those starts, then the end
	byID      []uint32 // documents in ascending order of id
	splits    map[string]split
	summary   summary
	files     inventory
	source    Source
	opened    string             // the files' stamp, taken before they were read
	negatives map[string][]int32 // that the files give for training queries, by query id
}

// summary is what the stores remember of reading the files.
type summary struct {
	Fingerprint Fingerprint
	Report      Report
	Numbered    numbering
}

const (
	idField = iota
	titleField
	urlField
	textField
	fieldCount
)

// New returns a corpus in memory, with exactly the given documents and splits.
func New(documents []Document, splits map[string][]Query) (*Corpus, error) {
	c := &Corpus{splits: map[string]split{}}
	var fields bytes.Buffer
	writer := newDocumentWriter(&fields, &c.summary.Report)
	for i, document := range documents {
		if document.ID == "" {
			return nil, fmt.Errorf("document %d has no id", i)
		}
		if writer.has(document.ID) {
			return nil, fmt.Errorf("two documents have the id %q", document.ID)
		}
		if err := writer.add(document); err != nil {
			return nil, err
		}
	}
	c.fields, c.offsets, c.byID = fields.Bytes(), writer.offsets, writer.byID()
	c.summary.Fingerprint.Documents = digest(writer.hash)
	for name, queries := range splits {
		if !slices.Contains(splitNames, name) {
			return nil, fmt.Errorf("no split is called %q; use train, dev or test", name)
		}
		if err := c.check(queries); err != nil {
			return nil, fmt.Errorf("%s split: %w", name, err)
		}
		c.splits[name] = split{Queries: slices.Clone(queries)}
	}
	c.summariseSplits()
	return c, nil
}

func (c *Corpus) check(queries []Query) error {
	seen := map[string]bool{}
	for _, query := range queries {
		if query.ID == "" {
			return errors.New("a query has no id")
		}
		if seen[query.ID] {
			return fmt.Errorf("two queries have the id %q", query.ID)
		}
		seen[query.ID] = true
		for _, judgment := range query.Judgments {
			if judgment.Doc < 0 || judgment.Doc >= c.Len() {
				return fmt.Errorf("query %q judges document %d, but there are %d", query.ID, judgment.Doc, c.Len())
			}
		}
	}
	return nil
}

// Close releases the store. No other call may be running, and no document can be read afterwards.
func (c *Corpus) Close() error {
	c.fields, c.offsets, c.byID = nil, nil, nil
	return c.file.Close()
}

// Len returns the number of documents.
func (c *Corpus) Len() int { return len(c.byID) }

// Document returns document i.
func (c *Corpus) Document(i int) Document {
	return Document{c.ID(i), c.Title(i), string(c.field(i, urlField)), string(c.field(i, textField))}
}

// ID returns the id of document i without reading its text.
func (c *Corpus) ID(i int) string { return string(c.field(i, idField)) }

// Title returns the title of document i without reading its text.
func (c *Corpus) Title(i int) string { return string(c.field(i, titleField)) }

func (c *Corpus) field(i, field int) []byte {
	at := i*fieldCount + field
	return c.fields[c.offsets[at]:c.offsets[at+1]]
}

// Index returns the number of the document with this id.
func (c *Corpus) Index(id string) (int, bool) {
	wanted := []byte(id)
	at, found := sort.Find(len(c.byID), func(at int) int {
		return bytes.Compare(wanted, c.field(int(c.byID[at]), idField))
	})
	if !found {
		return 0, false
	}
	return int(c.byID[at]), true
}

// Split returns the named split's queries, always in the same order. The caller may reorder
// them but must not change their judgments. A training query read from files has a relevant
// document; one in dev or test may have none.
func (c *Corpus) Split(name string) []Query { return slices.Clone(c.splits[name].Queries) }

// Qrels returns the judgments of the named split's queries. Those of documents that
// the corpus lacks are among them, so that they count as missed, as in trec_eval.
func (c *Corpus) Qrels(split string) eval.Qrels {
	s := c.splits[split]
	qrels := make(eval.Qrels, len(s.Queries))
	for _, query := range s.Queries {
		qrels[query.ID] = c.grades(s, query)
	}
	return qrels
}

// Fingerprint identifies the corpus's content.
func (c *Corpus) Fingerprint() Fingerprint { return c.summary.Fingerprint }

// Report says what was found in the files.
func (c *Corpus) Report() Report { return c.summary.Report }
