// Package policy is π(docid | query): a T5 model held to the docid trie. Training and search both
// get their log-probabilities here, so the two cannot disagree.
package policy

import (
	"math"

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
				picks, owners = append(picks, pick{row, p.Trie.Token(node)}), append(owners, int64(count))
			}
			count++
		}
	}
	if len(visits) == 0 { // there is one docid, and it is certain; backward still needs a graph
		visits = []search.Visit{{Node: docid.Root}}
	}
	return tensor.Scoped(func() *tensor.Tensor {
		states := p.newForest(p.Model.Encode(inputs), nil).states(visits)
		return p.read(states, visits, picks).SumInto(count, p.Model.Device.Ints(owners))
	})
}

// A pick asks for one token's log-probability at one row of states.
type pick struct {
	row   int
	token int32
}

// read gives the picks' log-probabilities, as a vector. The states have a row for each visit.
func (p Policy) read(states *tensor.Tensor, visits []search.Visit, picks []pick) *tensor.Tensor {
	var logits *tensor.Tensor
	column := func(token int32) int { return int(token) }
	if p.Renormalised {
		logits, column = p.childLogits(states, visits)
	} else {
		logits = p.Model.Logits(states)
	}
	index, width := make([]int64, len(picks)), logits.Shape()[1]
	for i, pick := range picks {
		index[i] = int64(pick.row*width + column(pick.token))
	}
	return logits.LogSoftmax().Reshape(-1).Rows(p.Model.Device.Ints(index))
}

// childLogits scores only the tokens that some visit allows, and masks each row to its own.
func (p Policy) childLogits(states *tensor.Tensor, visits []search.Visit) (*tensor.Tensor, func(token int32) int) {
	var tokens []int64
	columns := make([]int32, p.Model.Vocabulary) // from 1
	firstRow := map[docid.Node]int{}
	for row, visit := range visits {
		if _, seen := firstRow[visit.Node]; seen {
			continue
		}
		firstRow[visit.Node] = row
		for child, end := p.Trie.Children(visit.Node); child < end; child++ {
			if token := p.Trie.Token(child); columns[token] == 0 {
				tokens = append(tokens, int64(token))
				columns[token] = int32(len(tokens))
			}
		}
	}
	column := func(token int32) int { return int(columns[token]) - 1 }
	logits := p.Model.LogitsOf(states, tokens)
	if len(firstRow) == 1 {
		return logits, column
	}

	width := len(tokens)
	barred := make([]bool, len(visits)*width)
	for row, visit := range visits {
		mask := barred[row*width:][:width]
		if first := firstRow[visit.Node]; first < row {
			copy(mask, barred[first*width:])
			continue
		}
		for i := range mask {
			mask[i] = true
		}
		for child, end := p.Trie.Children(visit.Node); child < end; child++ {
			mask[column(p.Trie.Token(child))] = false
		}
	}
	return logits.Fill(p.Model.Device.Mask(barred, len(visits), width), math.Inf(-1)), column
}
