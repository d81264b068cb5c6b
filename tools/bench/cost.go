package main

import (
	"ddro/docid"
	"ddro/engine/policy"
	"ddro/engine/search"
	"ddro/engine/train"
)

// A cost is the least that some work asks of the machine, counted from the model's shape. It takes in
// the products with weights alone, and each token or trie node once, however the engine lays them out.
type cost struct {
	FLOPs   float64
	Weights float64 // read from memory, a layer's once in each pass; not counted for training
}

func (c cost) plus(other cost, share float64) cost {
	return cost{c.FLOPs + share*other.FLOPs, c.Weights + share*other.Weights}
}

// A counter adds up the forward passes over one batch of inputs.
type counter struct {
	cost
	policy  policy.Policy
	decoder float64 // the weights that a position passes through
	read    map[search.Visit]bool
}

func newCounter(p policy.Policy, inputs [][]int32) *counter {
	shape := p.Model.Config
	projection, feedForward := shape.Width*shape.Heads*shape.HeadSize, 2*shape.Width*shape.FeedForward
	c := &counter{policy: p, decoder: float64(shape.DecoderLayers * (6*projection + feedForward)), read: map[search.Visit]bool{}}
	// An input's token passes through the encoder, and each decoder layer's keys and values.
	c.Weights = float64(shape.Layers*(4*projection+feedForward) + shape.DecoderLayers*2*projection)
	for _, input := range inputs {
		c.FLOPs += 2 * c.Weights * float64(len(input))
	}
	return c
}

// pass counts one pass of the decoder, which scores the visits' children and reads their unread ancestors.
func (c *counter) pass(visits []search.Visit) {
	trie, shape := c.policy.Trie, c.policy.Model.Config
	c.Weights += c.decoder
	if !c.policy.Renormalised {
		c.Weights += float64(shape.Width * shape.Vocabulary)
	}
	for _, visit := range visits {
		logits := shape.Vocabulary
		if first, end := trie.Children(visit.Node); c.policy.Renormalised {
			logits = int(end - first)
		}
		c.FLOPs += float64(2 * shape.Width * logits)
		for ; !c.read[visit]; visit.Node = trie.Parent(visit.Node) { // the root is its own parent
			c.read[visit] = true
			c.FLOPs += 2 * c.decoder
		}
	}
}

// A countingScorer notes its passes, to be counted when the clock has stopped.
type countingScorer struct {
	*policy.Scorer
	passes [][]search.Visit
}

func (s *countingScorer) Children(visits []search.Visit) ([][]float32, error) {
	s.passes = append(s.passes, visits)
	return s.Scorer.Children(visits)
}

func (s *countingScorer) cost(p policy.Policy, inputs [][]int32) cost {
	c := newCounter(p, inputs)
	for _, visits := range s.passes {
		c.pass(visits)
	}
	return c.cost
}

// stepCost is that of a training step, whose backward pass has two products for each of the forward one's.
func stepCost(p policy.Policy, lists []train.List) cost {
	var inputs [][]int32
	var visits []search.Visit
	seen := map[search.Visit]bool{}
	for query, list := range lists {
		inputs = append(inputs, list.Input)
		for _, doc := range list.Docs {
			for node := p.Trie.Leaf(int(doc)); node != docid.Root; node = p.Trie.Parent(node) {
				visit := search.Visit{Query: query, Node: p.Trie.Parent(node)}
				if first, end := p.Trie.Children(visit.Node); !seen[visit] && (end-first > 1 || !p.Renormalised) {
					seen[visit], visits = true, append(visits, visit)
				}
			}
		}
	}
	c := newCounter(p, inputs)
	c.pass(visits)
	return cost{FLOPs: 3 * c.FLOPs}
}
