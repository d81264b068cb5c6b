// Package pairs decides which documents the preference stage sets against each other.
package pairs

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"ddro/docid"
	"ddro/engine/corpus"
)

// The most relevant documents in one graded list.
const mostRelevant = 16

// A List is documents for one query, best first. No two share a docid.
type List struct {
	Query  int // an index into the queries that it was made from
	Docs   []int32
	Grades []int
}

// Negatives offers up to n documents for a query, none of them barred.
type Negatives func(query, n int, barred func(doc int) bool, random *rand.Rand) []int

// Judged makes a query's lists: one for each top-graded document or, for an objective that learns
// from grades, one with all its relevant documents. A negative is never relevant, nor shares a docid
// with a document that is.
func Judged(number int, query corpus.Query, trie *docid.Trie, graded bool, n int, negatives Negatives, random *rand.Rand) []List {
	relevant := slices.DeleteFunc(slices.Clone(query.Judgments), func(j corpus.Judgment) bool { return j.Grade < 1 })
	slices.SortStableFunc(relevant, func(a, b corpus.Judgment) int { return cmp.Compare(b.Grade, a.Grade) })
	barred := func(doc int) bool {
		return slices.ContainsFunc(relevant, func(j corpus.Judgment) bool { return trie.Leaf(j.Doc) == trie.Leaf(doc) })
	}
	var lists []List
	for i, j := range relevant {
		if i == 0 || !graded && j.Grade == relevant[0].Grade {
			lists = append(lists, List{Query: number})
		} else if !graded || i >= mostRelevant {
			break
		}
		lists[len(lists)-1].add(trie, j.Doc, j.Grade)
	}
	for i := range lists {
		for _, doc := range negatives(number, n, barred, random) {
			lists[i].add(trie, doc, 0)
		}
	}
	return slices.DeleteFunc(lists, List.flat)
}

func (l *List) add(trie *docid.Trie, doc, grade int) {
	if !slices.ContainsFunc(l.Docs, func(other int32) bool { return trie.Leaf(int(other)) == trie.Leaf(doc) }) {
		l.Docs, l.Grades = append(l.Docs, int32(doc)), append(l.Grades, grade)
	}
}

// flat reports whether the list prefers nothing.
func (l List) flat() bool { return len(l.Docs) == 0 || l.Grades[0] == l.Grades[len(l.Grades)-1] }

// Ungraded keeps only what an objective without grades trains on: the first document, over those that are worse.
func (l List) Ungraded() List {
	ungraded := List{Query: l.Query, Docs: []int32{l.Docs[0]}, Grades: []int{1}}
	for i, doc := range l.Docs {
		if l.Grades[i] < l.Grades[0] {
			ungraded.Docs, ungraded.Grades = append(ungraded.Docs, doc), append(ungraded.Grades, 0)
		}
	}
	return ungraded
}
