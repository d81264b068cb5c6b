package main

import (
	"fmt"
	"math"
	"slices"

	"ddro/engine/corpus"
)

const (
	sameShare     = 0.99
	mrrTolerance  = 0.003
	lossTolerance = 1e-3 // relative
)

// An agreement says whether the two sides did the same work, and on what evidence.
type agreement struct {
	checked, holds bool
	evidence       string
}

func (b *bench) agree(c *collection, m measurement, j job) (agreement, error) {
	switch {
	case len(m.peer.Seconds) == 0:
		return agreement{evidence: "no result of the peer's is saved"}, nil
	case m.trains() && m.scoring == "trie":
		return agreement{evidence: "the peer has no such loss: its time is that of the vocabulary row"}, nil
	case m.trains():
		return sameLosses(m.ours.Losses, m.peer.Losses), nil
	case m.scoring == "vocabulary":
		return sameTopTens(m.ours.Rankings, m.peer.Rankings), nil
	}

	// On the few queries that the peer has time for, one swap moves MRR by more than the tolerance. So ours in
	// fp32 must give the peer's top tens, and then stands in for it on all the queries where that is wanted.
	n := len(m.peer.Rankings)
	ours, peers := mrr(c.studied, m.ours.Rankings[:n]), mrr(c.studied, m.peer.Rankings)
	holds := math.Abs(ours-peers) <= mrrTolerance
	standIn := n < len(j.Queries) && (!holds || m.work == workEvaluate && !m.saved)
	j.Work, j.BestPrecision, j.Profile = workEvaluate, false, ""
	if !standIn {
		j.Queries = j.Queries[:n]
	}
	exact, err := b.ours(m.name+"-fp32", j)
	if err != nil {
		return agreement{}, err
	}
	a := sameTopTens(exact.Rankings, m.peer.Rankings)
	a.evidence = fmt.Sprintf("MRR@10 %.4f against %.4f on %d queries; in fp32, %s", ours, peers, n, a.evidence)
	if standIn {
		best := m.ours
		j.BestPrecision = true
		if len(best.Rankings) < len(j.Queries) {
			best, err = b.ours(m.name+"-all", j)
			if err != nil {
				return agreement{}, err
			}
		}
		ours, peers = mrr(c.studied, best.Rankings), mrr(c.studied, exact.Rankings)
		holds = math.Abs(ours-peers) <= mrrTolerance
		a.evidence += fmt.Sprintf("; on all %d, MRR@10 %.4f against %.4f for ours in fp32", len(j.Queries), ours, peers)
	}
	a.holds = a.holds && (holds || b.quick) // a smoke test has too few queries to judge MRR by
	return a, nil
}

func sameTopTens(ours, peers [][]int) agreement {
	same := 0
	for i, ranking := range peers {
		if len(ranking) == topK && slices.Equal(ranking, ours[i]) {
			same++
		}
	}
	return agreement{true, float64(same) >= sameShare*float64(len(peers)), fmt.Sprintf("the same top ten, in order, on %d of %d queries", same, len(peers))}
}

// sameLosses compares the loss after a step too, which checks the gradients and the optimiser, and is the
// only one to tell for DDRO, whose first is near ln 2 whatever the model.
func sameLosses(ours, peers []float64) agreement {
	near := func(a, b float64) bool { return math.Abs(a-b) <= lossTolerance*math.Abs(b) }
	return agreement{true, slices.EqualFunc(ours, peers, near), fmt.Sprintf("a first batch's loss, before and after a step: %.5f against %.5f", ours, peers)}
}

// mrr is over the first queries, as many as there are rankings.
func mrr(queries []corpus.Query, rankings [][]int) (mean float64) {
	for i, ranking := range rankings {
		if at := slices.IndexFunc(ranking, func(doc int) bool { return queries[i].Grade(doc) > 0 }); at >= 0 {
			mean += 1 / float64((at+1)*len(rankings))
		}
	}
	return mean
}
