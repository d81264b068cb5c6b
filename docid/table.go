package docid

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

const (
	pad = 0
	eos = 1

	// maxLength allows 256 tokens and the longest suffix that makes them unique.
	maxLength = 256 + 32
)

// A Table gives each document its docid. Documents are numbered from 0 in the
// order given, and several may share a docid. A Table never changes, so it is
// safe for concurrent use.
type Table struct {
	docs   []string
	tokens []int32 // every docid, end to end
	starts []int   // docid i is tokens[starts[i]:starts[i+1]]
}

// NewTable pairs docs[i] with docids[i], copying both. Document ids must be
// distinct, and a docid must have from 1 to 288 tokens, none negative.
func NewTable(docs []string, docids [][]int32) (*Table, error) {
	if i := slices.IndexFunc(docids, func(docid []int32) bool { return len(docid) == 0 }); i >= 0 && i < len(docs) {
		return nil, fmt.Errorf("document %q has an empty docid", docs[i])
	}
	return NewPartialTable(docs, docids)
}

// NewPartialTable is NewTable, except that a document may have no docid, as when
// it is newer than the model. A trie leaves such documents out.
func NewPartialTable(docs []string, docids [][]int32) (*Table, error) {
	if len(docs) != len(docids) {
		return nil, fmt.Errorf("%d documents but %d docids: each document needs exactly one", len(docs), len(docids))
	}
	if len(docs) == 0 {
		return nil, errors.New("a docid table needs at least one document")
	}
	if first, again, found := repeated(docs); found {
		return nil, fmt.Errorf("documents %d and %d both have the id %q: give each its own", first+1, again+1, docs[again])
	}
	starts := make([]int, 1, len(docs)+1)
	for i, docid := range docids {
		switch {
		case len(docid) == 0:
		case len(docid) > maxLength:
			return nil, fmt.Errorf("document %q has a docid of %d tokens; the limit is %d", docs[i], len(docid), maxLength)
		case slices.Min(docid) < 0:
			return nil, fmt.Errorf("document %q has the negative token %d in its docid", docs[i], slices.Min(docid))
		}
		starts = append(starts, starts[i]+len(docid))
	}
	return &Table{docs: slices.Clone(docs), tokens: slices.Concat(docids...), starts: starts}, nil
}

// Len returns the number of documents.
func (t *Table) Len() int { return len(t.docs) }

// Doc returns the id of document i.
func (t *Table) Doc(i int) string { return t.docs[i] }

// Docid returns the tokens of document i. The caller must not change them.
func (t *Table) Docid(i int) []int32 { return t.tokens[t.starts[i]:t.starts[i+1]:t.starts[i+1]] }

// Has reports whether document i has a docid.
func (t *Table) Has(i int) bool { return t.starts[i] < t.starts[i+1] }

// Assigned counts the documents that have a docid.
func (t *Table) Assigned() (n int) {
	for i := range t.docs {
		if t.Has(i) {
			n++
		}
	}
	return n
}

// Collisions returns each group of documents that share a docid. A group is in
// table order, and the groups are in the order of their first documents.
func (t *Table) Collisions() [][]int { return collisions(t.Len(), t.Docid) }

// Check reports a docid that a model with this many tokens could never write.
func (t *Table) Check(vocabulary int) error {
	for i, doc := range t.docs {
		if !t.Has(i) {
			continue
		}
		if token := slices.Max(t.Docid(i)); int(token) >= vocabulary {
			return fmt.Errorf("the docid of document %q has token %d, but the model's vocabulary has only %d tokens (the table needs %d): use the checkpoint that was trained on this table",
				doc, token, vocabulary, int(slices.Max(t.tokens))+1)
		}
	}
	return nil
}

func repeated(docs []string) (first, again int, found bool) {
	seen := make(map[string]int, len(docs))
	for i, doc := range docs {
		if first, found := seen[doc]; found {
			return first, i, true
		}
		seen[doc] = i
	}
	return 0, 0, false
}

// byDocid returns 0…n-1 sorted by docid, with equal docids ordered by tie.
func byDocid(n int, docid func(int) []int32, tie func(a, b int32) int) []int32 {
	// The first two tokens ride along as a key, which settles most comparisons
	// without a cache miss.
	type entry struct {
		key uint64
		doc int32
	}
	entries := make([]entry, n)
	for i := range entries {
		var head [2]int32
		copy(head[:], docid(i))
		entries[i] = entry{uint64(uint32(head[0]))<<32 | uint64(uint32(head[1])), int32(i)}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		if c := slices.Compare(docid(int(a.doc)), docid(int(b.doc))); c != 0 {
			return c
		}
		return tie(a.doc, b.doc)
	})
	order := make([]int32, n)
	for i, e := range entries {
		order[i] = e.doc
	}
	return order
}

func collisions(n int, docid func(int) []int32) [][]int {
	order := byDocid(n, docid, cmp.Compare)
	var groups [][]int
	for start, end := 0, 0; start < n; start = end {
		for end < n && slices.Equal(docid(int(order[start])), docid(int(order[end]))) {
			end++
		}
		if end-start > 1 && len(docid(int(order[start]))) > 0 {
			group := make([]int, end-start)
			for i, doc := range order[start:end] {
				group[i] = int(doc)
			}
			groups = append(groups, group)
		}
	}
	slices.SortFunc(groups, func(a, b []int) int { return a[0] - b[0] })
	return groups
}
