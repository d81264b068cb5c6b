package data

import (
	"slices"

	"ddro/docid"
	"ddro/engine/search"
)

// Shape is a set of docids, and what their trie looks like.
type Shape struct {
	Index  *search.Index
	levels []level   // by depth, from the first token
	groups [][]int32 // the documents that share a docid, the largest group first
	shared int       // the documents in them
	tokens float64   // the mean length of a docid
	unique float64   // the mean number of tokens after which it has no rival
}

// A level is the nodes at one depth of the trie.
type level struct {
	nodes, parents int
	widest         int // the most children that a parent has here
	ends           int // the docids of just this length
}

// Survey measures the trie, in one pass over it.
func Survey(index *search.Index) *Shape {
	s, trie := &Shape{Index: index}, index.Trie
	decided := make([]int32, trie.Len()) // the depth of the last choice on the way to each node
	for node := range docid.Node(trie.Len()) {
		depth := trie.Depth(node)
		first, end := trie.Children(node)
		if first == end {
			docs := trie.Docs(node)
			s.levels[depth-1].ends++
			s.tokens += float64(depth*len(docs)) / float64(index.Table.Len())
			s.unique += float64(int(decided[node])*len(docs)) / float64(index.Table.Len())
			if len(docs) > 1 {
				s.groups, s.shared = append(s.groups, docs), s.shared+len(docs)
			}
			continue
		}
		if depth == len(s.levels) {
			s.levels = append(s.levels, level{})
		}
		l, children := &s.levels[depth], int(end-first)
		l.nodes, l.parents, l.widest = l.nodes+children, l.parents+1, max(l.widest, children)
		for child := first; child < end; child++ {
			decided[child] = decided[node]
			if children > 1 {
				decided[child] = int32(depth + 1)
			}
		}
	}
	slices.SortStableFunc(s.groups, func(a, b []int32) int { return len(b) - len(a) })
	return s
}

// sharers counts the other documents that have a document's docid.
func (s *Shape) sharers(doc int) int {
	if !s.Index.Table.Has(doc) {
		return 0
	}
	return len(s.Index.Trie.Docs(s.Index.Trie.Leaf(doc))) - 1
}
