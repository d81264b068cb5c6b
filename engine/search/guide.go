package search

import (
	"context"
	"math"

	"ddro/docid"
)

// Guided is a model whose search looks ahead, as PAG's does (arXiv 2404.14600):
//
//	score(prefix) = log π(prefix | q) + max over the documents d beneath it of guide(q, d)
//
// Neither term rises as a prefix grows, so a prefix's score bounds that of every document beneath it.
// Under a length penalty the first term is divided as for the longest docid beneath, and that still holds.
type Guided struct {
	Scorer
	Guide [][]float32 // [queries][documents], already weighted
}

// bestBeneath gives, for each child of a node, the greatest of the scores of the documents beneath it.
// It reads those scores once, and no node but the children.
func bestBeneath(trie *docid.Trie, node docid.Node, scores []float32) []float32 {
	first, end := trie.Children(node)
	best := make([]float32, end-first)
	for i := range best {
		greatest := float32(math.Inf(-1))
		for _, doc := range trie.Docs(first + docid.Node(i)) {
			if scores[doc] > greatest {
				greatest = scores[doc]
			}
		}
		best[i] = greatest
	}
	return best
}

func (s *scores) guided() bool { return s.guide != nil }

// guideOf is the guide's part of a document's score.
func (s *scores) guideOf(query, doc int) float64 {
	if !s.guided() {
		return 0
	}
	return float64(s.guide[query][doc])
}

// ahead gives the guide's part of the score of each of a prefix's children.
func (s *scores) ahead(query int, prefix hypothesis) []float32 {
	if prefix.node != docid.Root && s.index.children(prefix.node) == 1 {
		return []float32{float32(prefix.guide)}
	}
	visit := Visit{query, prefix.node}
	if s.lookedAhead[visit] == nil {
		s.lookedAhead[visit] = bestBeneath(s.index.Trie, prefix.node, s.guide[query])
	}
	return s.lookedAhead[visit]
}

// expand is extend, with the guide, if there is one, added before the children are cut.
func (s *scores) expand(out []hypothesis, query int, prefix hypothesis, n int, penalty float64) []hypothesis {
	if !s.guided() {
		return s.extend(out, query, prefix, n)
	}
	first, _ := s.index.Trie.Children(prefix.node)
	logProbs, ahead := s.of(Visit{query, prefix.node}), s.ahead(query, prefix)
	sums := make([]float64, len(logProbs))
	for i, logProb := range logProbs {
		sums[i] = s.index.ceiling(first+docid.Node(i), prefix.total+float64(logProb), float64(ahead[i]), penalty)
	}
	least := nthGreatest(sums, n)
	for i, sum := range sums {
		if sum >= least {
			step := float64(logProbs[i])
			out = append(out, hypothesis{
				node: first + docid.Node(i), parent: prefix.branch, step: step, total: prefix.total + step, guide: float64(ahead[i]), score: sum,
			})
		}
	}
	return out
}

// markSaved repeats a guided search without its guide, and marks the branches at which that one
// gives up the way to one of the guided one's results.
func (s *scores) markSaved(ctx context.Context, query int, trace *Trace, options Options) error {
	unguided := *s
	unguided.guide = nil
	walks, err := unguided.walk(ctx, []int{query}, options)
	if err != nil {
		return err
	}
	survives := map[docid.Node]bool{}
	for _, b := range walks[0].trace.Branches {
		survives[b.Node] = b.Fate == Kept || b.Fate == Finished
	}
	trace.Guided = true
	for i, end := range trace.Branches {
		for at := i; end.Rank > 0 && at > 0; at = trace.Branches[at].Parent {
			b := &trace.Branches[at]
			b.Saved = !survives[b.Node] && survives[s.index.Trie.Parent(b.Node)]
		}
	}
	return nil
}
