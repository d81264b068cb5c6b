package pairs

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"ddro/docid"
	"ddro/engine/corpus"
	"ddro/internal/tabular"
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
	isKnown := func(cell string) bool {
		_, isQuery := numbers[cell]
		_, isDoc := c.Index(cell)
		return isQuery || isDoc
	}
	start := func(rows []tabular.Row) (int, bool, error) {
		at := slices.IndexFunc(rows, func(row tabular.Row) bool {
			isID := func(cell string) bool { return tabular.HasDigit(cell) && !strings.Contains(cell, " ") }
			return len(row.Cells) >= 3 && (slices.ContainsFunc(row.Cells, isKnown) || isID(row.Cells[0]) && isID(row.Cells[1]) && isID(row.Cells[2]))
		})
		if at < 0 {
			return 0, false, errors.New("its first rows are not qid<TAB>relevant<TAB>negative, with this collection's ids")
		}
		return at, false, nil
	}
	_, err := tabular.Read(path, tabular.Format{Spaces: true, Start: start}, func(row tabular.Row) error {
		cells := slices.DeleteFunc(row.Cells, func(cell string) bool { return cell == "" })
		if row.Names != nil {
			return errors.New(`a triple in JSON is a list: ["qid", "relevant", "negative"]`)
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

// OwnTriples sets each training query's top-graded documents against the negatives that the
// collection's own files give for it, as Tevatron's and DPR's do.
func OwnTriples(c *corpus.Corpus) (triples Triples) {
	for i, query := range c.Split(corpus.Train) {
		negatives := c.Negatives(query)
		if len(negatives) == 0 {
			continue
		}
		for _, doc := range query.Best() {
			triples = append(triples, List{Query: i, Docs: append([]int32{int32(doc)}, negatives...)})
		}
	}
	return triples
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
