package pairs

import (
	"fmt"
	"slices"
	"strings"

	"ddro/docid"
	"ddro/engine/corpus"
	"ddro/internal/textfile"
)

// Triples are a file's preferences, gathered by query and relevant document.
type Triples []List

// ReadTriples reads rows of query id, relevant document and negative document. Rows of other splits'
// queries are left out, and so is whatever stands above the first triple, such as a title or a header.
func ReadTriples(path string, c *corpus.Corpus) (Triples, error) {
	numbers := map[string]int{}
	for _, query := range c.Candidates() {
		numbers[query.ID] = -1 // unless it is trained on
	}
	for _, split := range []string{corpus.Test, corpus.Dev, corpus.Train} {
		for i, query := range c.Split(split) {
			numbers[query.ID] = i
			if split != corpus.Train {
				numbers[query.ID] = -1
			}
		}
	}
	var triples Triples
	places := map[[2]int]int{}
	err := textfile.Lines(path, func(_ int, line string) error {
		cells := splitRow(line)
		known := func(cell string) bool {
			_, isQuery := numbers[cell]
			_, isDoc := c.Index(cell)
			return isQuery || isDoc
		}
		if len(cells) == 0 || len(triples) == 0 && (len(cells) < 3 || !slices.ContainsFunc(cells, known)) {
			return nil
		}
		if len(cells) != 3 {
			return fmt.Errorf("%d columns, where a triple has three: qid, relevant and negative", len(cells))
		}
		query, found := numbers[cells[0]]
		if !found {
			return fmt.Errorf("no judged query has the id %q", cells[0])
		}
		var docs [2]int
		for i, id := range cells[1:] {
			docs[i], found = c.Index(id)
			if !found {
				return fmt.Errorf("no document has the id %q", id)
			}
		}
		if query < 0 {
			return nil
		}
		at, seen := places[[2]int{query, docs[0]}]
		if !seen {
			at, places[[2]int{query, docs[0]}] = len(triples), len(triples)
			triples = append(triples, List{Query: query, Docs: []int32{int32(docs[0])}})
		}
		triples[at].Docs = append(triples[at].Docs, int32(docs[1]))
		return nil
	})
	if err == nil && len(triples) == 0 {
		err = fmt.Errorf("%s has no row of qid<TAB>relevant<TAB>negative for a training query", path)
	}
	return triples, err
}

// splitRow cuts at the first kind of separator that the line has.
func splitRow(line string) []string {
	separator := " "
	for _, candidate := range []string{",", ";", "\t"} {
		if strings.Contains(line, candidate) {
			separator = candidate
		}
	}
	var cells []string
	for cell := range strings.SplitSeq(line, separator) {
		cell = strings.Trim(cell, " \u00a0\"")
		if cell != "" {
			cells = append(cells, cell)
		}
	}
	return cells
}

// Lists keeps each relevant document's first n negatives.
func (t Triples) Lists(trie *docid.Trie, n int) []List {
	var lists []List
	for _, triple := range t {
		list := List{Query: triple.Query}
		list.add(trie, int(triple.Docs[0]), 1)
		for _, doc := range triple.Docs[1:] {
			if len(list.Docs) <= n {
				list.add(trie, int(doc), 0)
			}
		}
		if !list.flat() {
			lists = append(lists, list)
		}
	}
	return lists
}
