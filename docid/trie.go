package docid

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// A Node is a prefix of one or more docids. Nodes are numbered level by level
// from 0, so the number can index a slice of [Trie.Len] values.
type Node int32

// Root is the empty prefix.
const Root Node = 0

// A Trie holds every docid of a table, in flat arrays. It never changes, so it
// is safe for concurrent use.
type Trie struct {
	nodes  []node  // ends with a sentinel, which closes the last node's children
	order  []int32 // documents by docid, so that those beneath a node are adjacent
	leaves []Node
	uneven bool // docids differ in length
}

type node struct {
	token          int32
	parent, child  Node  // the next node's first child is the end of this one's
	start, end     int32 // the documents beneath are order[start:end]
	depth, longest uint16
}

// NewTrie indexes a table. Documents that share a docid share a leaf. A docid
// that is a proper prefix of another is refused, since search could not tell
// whether to stop there.
func NewTrie(table *Table) (*Trie, error) {
	if table == nil || len(table.tokens) == 0 {
		return nil, errors.New("a trie needs at least one document")
	}
	if len(table.tokens) >= math.MaxInt32-1 {
		return nil, fmt.Errorf("the docids have %d tokens in all; the limit is %d", len(table.tokens), math.MaxInt32-2)
	}
	order := byDocid(table.Len(), table.Docid, func(a, b int32) int {
		return strings.Compare(table.docs[b], table.docs[a])
	})
	order = slices.DeleteFunc(order, func(doc int32) bool { return !table.Has(int(doc)) })
	shared, next, err := levels(table, order)
	if err != nil {
		return nil, err
	}
	count := next[len(next)-1]
	nodes := make([]node, count+1)
	nodes[Root].child, nodes[count].child = 1, count
	leaves := make([]Node, table.Len())
	var path [maxLength + 1]Node
	for rank, doc := range order {
		docid := table.Docid(int(doc))
		length := uint16(len(docid))
		for depth := int(shared[rank]) + 1; depth <= len(docid); depth++ {
			path[depth] = next[depth]
			next[depth]++
			nodes[path[depth]] = node{
				token: docid[depth-1], parent: path[depth-1], child: next[depth+1],
				start: int32(rank), end: int32(rank + 1), depth: uint16(depth), longest: length,
			}
		}
		for _, n := range path[:shared[rank]+1] {
			nodes[n].end, nodes[n].longest = int32(rank+1), max(nodes[n].longest, length)
		}
		leaves[doc] = path[length]
	}
	uneven := slices.ContainsFunc(order, func(doc int32) bool { return nodes[leaves[doc]].depth != nodes[Root].longest })
	return &Trie{nodes: nodes, order: order, leaves: leaves, uneven: uneven}, nil
}

// levels returns how many tokens each docid, in sorted order, shares with the
// one before, and the first node at each depth. The last depth is empty.
func levels(table *Table, order []int32) (shared []uint16, first []Node, err error) {
	shared = make([]uint16, len(order))
	first = make([]Node, maxLength+2)
	var previous []int32
	for rank, doc := range order {
		docid := table.Docid(int(doc))
		n := 0
		for n < len(previous) && n < len(docid) && previous[n] == docid[n] {
			n++
		}
		if rank > 0 && n == len(previous) && n < len(docid) {
			return nil, nil, fmt.Errorf("the docid %v of document %q is a prefix of the docid %v of document %q, so search could never finish the first: end every docid with EOS (1), or give all the same length",
				previous, table.docs[order[rank-1]], docid, table.docs[doc])
		}
		for depth := n + 1; depth <= len(docid); depth++ {
			first[depth+1]++
		}
		shared[rank], previous = uint16(n), docid
	}
	first[1] = 1
	for depth := 2; depth < len(first); depth++ {
		first[depth] += first[depth-1]
	}
	return shared, first, nil
}

// Len returns the number of nodes, the root included.
func (t *Trie) Len() int { return len(t.nodes) - 1 }

// Children returns n's children as the nodes from first up to but excluding
// end, in ascending order of token. At a leaf, first == end.
func (t *Trie) Children(n Node) (first, end Node) { return t.nodes[n].child, t.nodes[n+1].child }

// Token returns the last token of n's prefix. For the root it is 0, the token
// with which T5's decoder starts.
func (t *Trie) Token(n Node) int32 { return t.nodes[n].token }

// Parent returns the node above n. The root is its own parent.
func (t *Trie) Parent(n Node) Node { return t.nodes[n].parent }

// Depth returns the length of n's prefix.
func (t *Trie) Depth(n Node) int { return int(t.nodes[n].depth) }

// Longest returns the whole length of the longest docid that passes through n.
func (t *Trie) Longest(n Node) int { return int(t.nodes[n].longest) }

// OneLength reports whether all docids are equally long, as PQ's are.
func (t *Trie) OneLength() bool { return !t.uneven }

// Docs returns the table indexes of the documents beneath n, ordered by docid
// and then by descending document id. The caller must not change them.
func (t *Trie) Docs(n Node) []int32 {
	start, end := t.nodes[n].start, t.nodes[n].end
	return t.order[start:end:end]
}

// Leaf returns the node at which the docid of the table's document doc ends.
// For a document without a docid it is the root.
func (t *Trie) Leaf(doc int) Node { return t.leaves[doc] }
