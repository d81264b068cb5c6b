package search

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"ddro/docid"
)

// Sampling looks at this many of a node's likeliest children.
const sampledChildren = 128

// Sample draws n docids for each of the scorer's first queries, without replacement and in proportion to
// their probabilities, and gives a document of each in the order drawn. It is stochastic beam search
// (arXiv 1903.06059): a prefix's score is the greatest of log π + Gumbel noise over the docids beneath it.
func Sample(ctx context.Context, index *Index, scorer Scorer, queries, n int, random *rand.Rand) ([][]int, error) {
	s, beams := newScores(index, scorer), make([][]hypothesis, queries)
	for query := range beams {
		beams[query] = []hypothesis{{node: docid.Root}}
	}
	for range index.Trie.Longest(docid.Root) {
		var visits []Visit
		for query, beam := range beams {
			for _, h := range beam {
				visits = append(visits, Visit{query, h.node})
			}
		}
		if err := s.fetch(ctx, visits); err != nil {
			return nil, err
		}
		for query, beam := range beams {
			var next []hypothesis
			for _, h := range beam {
				if index.children(h.node) == 0 {
					next = append(next, h)
				} else {
					next = append(next, perturb(s.extend(nil, query, h, max(n, sampledChildren)), h.score, random)...)
				}
			}
			slices.SortFunc(next, byScore)
			beams[query] = next[:min(n, len(next))]
		}
	}
	docs := make([][]int, queries)
	for query, beam := range beams {
		for _, h := range beam {
			docs[query] = append(docs[query], int(index.Trie.Docs(h.node)[0]))
		}
	}
	return docs, nil
}

// perturb gives siblings noisy scores, of which the greatest is their parent's.
func perturb(children []hypothesis, parent float64, random *rand.Rand) []hypothesis {
	// A score is −log of the time at which the first docid beneath arrives, each at the rate of its probability.
	arrivals := make([]float64, len(children))
	for i, child := range children {
		arrivals[i] = random.ExpFloat64() * math.Exp(min(-child.total, 700))
	}
	first := slices.Min(arrivals)
	for i := range children {
		children[i].score = -math.Log(math.Exp(-parent) + (arrivals[i] - first))
	}
	return children
}
