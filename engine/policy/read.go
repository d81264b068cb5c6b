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

// A table holds the log-probabilities of some nodes' children, as a vector.
type table struct {
	logProbs *tensor.Tensor
	place    func(row int, child docid.Node) int
}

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
		parts []*tensor.Tensor
		size  int
	)
	places := make([]func(child docid.Node) int, len(visits))
	add := func(wanted func(docid.Node) bool, score func(*tensor.Tensor, []docid.Node) table) {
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
		scored, start := score(part, nodes), size
		for i, row := range rows {
			places[row] = func(child docid.Node) int { return start + scored.place(i, child) }
		}
		parts, size = append(parts, scored.logProbs), size+scored.logProbs.Shape()[0]
	}
	// The root has far more children than any other node, so it has a table to itself.
	add(func(node docid.Node) bool { return node == docid.Root }, p.rootTable)
	add(func(node docid.Node) bool { return node != docid.Root }, p.innerTable)
	for i, pick := range picks {
		index[i] = int64(places[pick.row](pick.child))
	}
	return tensor.Concat(parts...).Rows(p.Model.Device.Ints(index))
}

// readAll is read for every child of every visit, in order.
func (p Policy) readAll(states *tensor.Tensor, visits []search.Visit) *tensor.Tensor {
	if p.Renormalised {
		nodes := make([]docid.Node, len(visits))
		for i, visit := range visits {
			nodes[i] = visit.Node
		}
		// Both tables are in that order already.
		if !slices.ContainsFunc(nodes, func(node docid.Node) bool { return node != docid.Root }) {
			return p.rootTable(states, nodes).logProbs
		}
		if own, made := p.ownTable(states, nodes); made {
			return own.logProbs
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

func (p Policy) rootTable(states *tensor.Tensor, _ []docid.Node) table {
	first, end := p.Trie.Children(docid.Root)
	logits := p.Model.LogitsOfSet(states, p.Trie, func() []int64 {
		tokens := make([]int64, end-first)
		for i := range tokens {
			tokens[i] = int64(p.Trie.Token(first + docid.Node(i)))
		}
		return tokens
	})
	return table{logits.LogSoftmax().Reshape(-1), func(row int, child docid.Node) int { return row*int(end-first) + int(child-first) }}
}

func (p Policy) innerTable(states *tensor.Tensor, nodes []docid.Node) table {
	if own, made := p.ownTable(states, nodes); made {
		return own
	}
	logits, column := p.childLogits(states, nodes)
	width := logits.Shape()[1]
	return table{logits.LogSoftmax().Reshape(-1), func(row int, child docid.Node) int { return row*width + column(child) }}
}

// ownTable multiplies each state by its own node's children alone, where the device can.
func (p Policy) ownTable(states *tensor.Tensor, nodes []docid.Node) (own table, made bool) {
	var tokens []int64
	starts := []int64{0}
	for _, node := range nodes {
		for child, end := p.Trie.Children(node); child < end; child++ {
			tokens = append(tokens, int64(p.Trie.Token(child)))
		}
		starts = append(starts, int64(len(tokens)))
	}
	own.logProbs = p.Model.Choices(states, tokens, starts)
	own.place = func(row int, child docid.Node) int {
		first, _ := p.Trie.Children(nodes[row])
		return int(starts[row]) + int(child-first)
	}
	return own, own.logProbs != nil
}

// childLogits scores only the tokens that some node allows, and masks each row to its own.
func (p Policy) childLogits(states *tensor.Tensor, nodes []docid.Node) (*tensor.Tensor, func(child docid.Node) int) {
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
