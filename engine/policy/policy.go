// Package policy is π(docid | query): a T5 model held to the docid trie. Training and search both
// get their log-probabilities here, so the two cannot disagree.
package policy

import (
	"ddro/docid"
	"ddro/engine/search"
	"ddro/engine/t5"
	"ddro/engine/tensor"
)

// Policy scores the docids of one trie.
type Policy struct {
	Model *t5.Model
	Trie  *docid.Trie
	// Renormalised is the `trie` scoring mode: a softmax over a node's children, where `vocabulary`
	// takes it over every token. An only child then has probability one, and costs nothing.
	Renormalised bool
}

// LogProbs gives log π(docid | input) for each input's documents, in order, as one vector. An input is
// encoded once for all its documents, and their common prefixes are decoded once. It runs inside a
// tensor scope, and gradients flow through it.
func (p Policy) LogProbs(inputs [][]int32, docs [][]int32) *tensor.Tensor {
	var (
		visits []search.Visit
		picks  []pick
		owners []int64 // the document that each pick belongs to
		count  int
	)
	rows := map[search.Visit]int{}
	for query := range inputs {
		for _, doc := range docs[query] {
			for node := p.Trie.Leaf(int(doc)); node != docid.Root; node = p.Trie.Parent(node) {
				visit := search.Visit{Query: query, Node: p.Trie.Parent(node)}
				if first, end := p.Trie.Children(visit.Node); p.Renormalised && end-first == 1 {
					continue
				}
				row, seen := rows[visit]
				if !seen {
					row, rows[visit], visits = len(visits), len(visits), append(visits, visit)
				}
				picks, owners = append(picks, pick{row, node}), append(owners, int64(count))
			}
			count++
		}
	}
	if len(visits) == 0 { // there is one docid, and it is certain; backward still needs a graph
		visits = []search.Visit{{Node: docid.Root}}
	}
	return tensor.Scoped(func() *tensor.Tensor {
		states := p.newPrefixes(p.Model.Encode(inputs), nil).states(visits)
		return p.read(states, visits, picks).SumInto(count, p.Model.Device.Ints(owners))
	})
}
