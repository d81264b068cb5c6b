package policy

import (
	"math"
	"slices"

	"ddro/docid"
	"ddro/engine/search"
	"ddro/engine/tensor"
)

// A pick asks for the log-probability of one child of the node at one row of states.
type pick struct {
	row   int
	child docid.Node
}

// A columns gives a child's place in a row of logits.
type columns func(child docid.Node) int

// read gives the picks' log-probabilities, as a vector. The states have a row for each visit.
func (p Policy) read(states *tensor.Tensor, visits []search.Visit, picks []pick) *tensor.Tensor {
	index := make([]int64, len(picks))
	if !p.Renormalised {
		for i, pick := range picks {
			index[i] = int64(pick.row*p.Model.Vocabulary + int(p.Trie.Token(pick.child)))
		}
		return p.Model.Logits(states).PickLogSoftmax(index)
	}
	var (
		tables []*tensor.Tensor
		size   int
	)
	starts, layouts := make([]int, len(visits)), make([]columns, len(visits))
	add := func(wanted func(docid.Node) bool, score func(*tensor.Tensor, []docid.Node) (*tensor.Tensor, columns)) {
		var rows []int64
		var nodes []docid.Node
		for row, visit := range visits {
			if wanted(visit.Node) {
				rows, nodes = append(rows, int64(row)), append(nodes, visit.Node)
			}
		}
		if len(rows) == 0 {
			return
		}
		part := states
		if len(rows) < len(visits) {
			part = states.Rows(p.Model.Device.Ints(rows))
		}
		logits, layout := score(part, nodes)
		for _, row := range rows {
			starts[row], layouts[row], size = size, layout, size+logits.Shape()[1]
		}
		tables = append(tables, logits.LogSoftmax().Reshape(-1))
	}
	// The root has far more children than any other node, so it has a table to itself.
	add(func(node docid.Node) bool { return node == docid.Root }, p.rootLogits)
	add(func(node docid.Node) bool { return node != docid.Root }, p.childLogits)
	for i, pick := range picks {
		index[i] = int64(starts[pick.row] + layouts[pick.row](pick.child))
	}
	return tensor.Concat(tables...).Rows(p.Model.Device.Ints(index))
}

// readAll is read for every child of every visit, in order.
func (p Policy) readAll(states *tensor.Tensor, visits []search.Visit) *tensor.Tensor {
	if p.Renormalised && !slices.ContainsFunc(visits, func(v search.Visit) bool { return v.Node != docid.Root }) {
		logits, _ := p.rootLogits(states, nil) // whose columns are those children already
		return logits.LogSoftmax().Reshape(-1)
	}
	if p.Renormalised {
		if logProbs := p.choices(states, visits); logProbs != nil {
			return logProbs
		}
	}
	var picks []pick
	for row, visit := range visits {
		for child, end := p.Trie.Children(visit.Node); child < end; child++ {
			picks = append(picks, pick{row, child})
		}
	}
	return p.read(states, visits, picks)
}

// choices multiplies each state by its own node's children alone. It is nil where the device cannot.
func (p Policy) choices(states *tensor.Tensor, visits []search.Visit) *tensor.Tensor {
	var tokens []int64
	starts := []int64{0}
	for _, visit := range visits {
		for child, end := p.Trie.Children(visit.Node); child < end; child++ {
			tokens = append(tokens, int64(p.Trie.Token(child)))
		}
		starts = append(starts, int64(len(tokens)))
	}
	return p.Model.Choices(states, tokens, starts)
}

func (p Policy) rootLogits(states *tensor.Tensor, _ []docid.Node) (*tensor.Tensor, columns) {
	first, end := p.Trie.Children(docid.Root)
	logits := p.Model.LogitsOfSet(states, p.Trie, func() []int64 {
		tokens := make([]int64, end-first)
		for i := range tokens {
			tokens[i] = int64(p.Trie.Token(first + docid.Node(i)))
		}
		return tokens
	})
	return logits, func(child docid.Node) int { return int(child - first) }
}

// childLogits scores only the tokens that some node allows, and masks each row to its own.
func (p Policy) childLogits(states *tensor.Tensor, nodes []docid.Node) (*tensor.Tensor, columns) {
	var tokens []int64
	places, firstRow := map[int32]int{}, map[docid.Node]int{}
	for row, node := range nodes {
		if _, seen := firstRow[node]; seen {
			continue
		}
		firstRow[node] = row
		for child, end := p.Trie.Children(node); child < end; child++ {
			if _, placed := places[p.Trie.Token(child)]; !placed {
				places[p.Trie.Token(child)], tokens = len(tokens), append(tokens, int64(p.Trie.Token(child)))
			}
		}
	}
	column := func(child docid.Node) int { return places[p.Trie.Token(child)] }
	logits := p.Model.LogitsOf(states, tokens)
	if len(firstRow) == 1 {
		return logits, column
	}

	width := len(tokens)
	barred := make([]bool, len(nodes)*width)
	for row, node := range nodes {
		mask := barred[row*width:][:width]
		if first := firstRow[node]; first < row {
			copy(mask, barred[first*width:])
			continue
		}
		for i := range mask {
			mask[i] = true
		}
		for child, end := p.Trie.Children(node); child < end; child++ {
			mask[column(child)] = false
		}
	}
	return logits.Fill(p.Model.Device.Mask(barred, len(nodes), width), math.Inf(-1)), column
}
