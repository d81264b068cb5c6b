package interchange

import (
	"fmt"
	"math/bits"
	"slices"

	"ddro/docid"
	"ddro/engine/text"
	"ddro/internal/textfile"
)

// Placeholder is the docid of the documents that an imported table lacks. No model was taught to
// write it, and under a softmax over the vocabulary it changes no other docid's score.
var Placeholder = []int32{text.Pad}

// Table is a docid table as Documents.
type Table struct{ *docid.Table }

// ID is that of the table's document.
func (t Table) ID(doc int) string { return t.Doc(doc) }

// ReadTable refuses a table that a model with this vocabulary could not search.
func ReadTable(path string, vocabulary int) (Table, error) {
	file, err := textfile.Open(path)
	if err != nil {
		return Table{}, fmt.Errorf("the docid table: %w", err)
	}
	defer func() { _ = file.Close() }()
	table, err := docid.ReadTable(file, path)
	if err != nil {
		return Table{}, err
	}
	err = table.Check(vocabulary)
	if err == nil {
		_, err = docid.NewTrie(table)
	}
	if err != nil {
		return Table{}, fmt.Errorf("%s: %w", path, err)
	}
	return Table{table}, nil
}

// Aligned is a table with a row for each of a corpus's documents, in order and under its ids.
type Aligned struct {
	Table   *docid.Table
	Lacking []string // documents that had no row, and now have the Placeholder
	Extra   []string // rows that had no document, and were left out
}

// Align refuses a table that lacks most of the corpus.
func (t Table) Align(ids IDs) (a Aligned, err error) {
	docs, docids, rows := make([]string, ids.Len()), make([][]int32, ids.Len()), make([]int, ids.Len())
	for row := range t.Len() {
		doc, found := ids.Find(t.Doc(row))
		switch {
		case !found:
			a.Extra = append(a.Extra, t.Doc(row))
		case docids[doc] != nil:
			return a, fmt.Errorf("the rows for %q and %q are both of document %q; keep one", t.Doc(rows[doc]), t.Doc(row), ids.ID(doc))
		default:
			docids[doc], rows[doc] = t.Docid(row), row
		}
	}
	for doc := range docs {
		docs[doc] = ids.ID(doc)
		if docids[doc] == nil {
			docids[doc], a.Lacking = Placeholder, append(a.Lacking, docs[doc])
		}
	}
	if 2*len(a.Lacking) > len(docs) {
		return a, fmt.Errorf("it has docids for only %d of this workspace's %d documents (its first id is %q, and it lacks %q): "+
			"import it into a workspace of its own documents, or with a test set into a new folder", len(docs)-len(a.Lacking), len(docs), t.Doc(0), a.Lacking[0])
	}
	a.Table, err = docid.NewTable(docs, docids)
	if err == nil {
		_, err = docid.NewTrie(a.Table)
	}
	return a, err
}

// Codes tells PQ's docids from TU's by their lack of an EOS, and finds how to show them: code c of part
// p is the token first + codes·p + c. For TU both are 0.
func (t Table) Codes(vocabulary int) (first, codes int) {
	var low, high []int32 // by part
	for row := range t.Len() {
		for part, token := range t.Docid(row) {
			if token == text.EOS {
				return 0, 0
			}
			if part == len(low) {
				low, high = append(low, token), append(high, token)
			}
			low[part], high[part] = min(low[part], token), max(high[part], token)
		}
	}
	fits := func(codes int) bool {
		for part := range low {
			if start := vocabulary - codes*(len(low)-part); start < 0 || int(low[part]) < start || int(high[part]) >= start+codes {
				return false
			}
		}
		return true
	}
	// The codes usually end the vocabulary, and are usually a power of two.
	for k := vocabulary / len(low); k > 1; k-- {
		if fits(k) && (bits.OnesCount(uint(k)) == 1 || bits.OnesCount(uint(codes)) != 1) {
			codes = k
		}
	}
	if codes == 0 {
		first = int(slices.Min(low))
		return first, int(slices.Max(high)) - first + 1
	}
	return vocabulary - codes*len(low), codes
}
