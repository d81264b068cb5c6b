package retriever

import (
	"iter"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"ddro/engine/corpus"
)

// A pool is the documents that a fusion's parts put forward for a query, with each part's scores of them all.
type pool struct {
	query  corpus.Query
	docs   []int
	scores [][]float64 // [parts][docs]
}

func (p pool) sum(weights []float64) []float64 {
	sums := make([]float64, len(p.docs))
	for i, weight := range weights {
		floats.AddScaled(sums, weight, p.scores[i])
	}
	return sums
}

// reciprocalRank is at depth TopK. A tie counts against the relevant document.
func (p pool) reciprocalRank(weights []float64) float64 {
	sums, top := p.sum(weights), math.Inf(-1)
	for _, judgment := range p.query.Judgments {
		if at, pooled := slices.BinarySearch(p.docs, judgment.Doc); pooled && judgment.Grade > 0 {
			top, sums[at] = max(top, sums[at]), math.Inf(-1)
		}
	}
	rank := 1 + floats.Count(func(sum float64) bool { return sum >= top }, sums)
	if rank > TopK || math.IsInf(top, -1) {
		return 0
	}
	return 1 / float64(rank)
}

// chooseWeights gives the weights of the highest MRR@10 on a grid, and among equals the most even. The
// grid divides the say among the parts, once each part's scores are scaled to the same spread. With keepFirst, the
// first part always has some.
func chooseWeights(pools []pool, parts int, keepFirst bool) []float64 {
	spreads := make([]float64, parts)
	for _, p := range pools {
		for i, scores := range p.scores {
			spreads[i] += stat.PopStdDev(scores, nil)
		}
	}
	steps := 20
	if parts > 3 {
		steps = 10
	}
	var chosen []float64
	bestSum, bestNorm := -1.0, 0.0
	for shares := range divisions(steps, parts) {
		if keepFirst && shares[0] == 0 {
			continue
		}
		weights, sum := weightsOf(shares, spreads), 0.0
		for _, p := range pools {
			sum += p.reciprocalRank(weights)
		}
		if norm := floats.Norm(shares, 2); sum > bestSum+1e-9 || sum > bestSum-1e-9 && norm < bestNorm {
			chosen, bestSum, bestNorm = weights, sum, norm
		}
	}
	return chosen
}

// weightsOf makes the first weight that is not 0 equal to 1, so that a sum is in that part's units.
// It rounds to two digits, so that the weights that are shown are those that are used.
func weightsOf(shares, spreads []float64) []float64 {
	weights, unit := make([]float64, len(shares)), 0.0
	for i, share := range shares {
		if spreads[i] > 0 {
			share /= spreads[i]
		}
		if unit == 0 {
			unit = share
		}
		if unit != 0 {
			weights[i], _ = strconv.ParseFloat(strconv.FormatFloat(share/unit, 'e', 1, 64), 64)
		}
	}
	return weights
}

// divisions yields every way to divide a whole number among some parts.
func divisions(total, parts int) iter.Seq[[]float64] {
	return func(yield func([]float64) bool) {
		if parts == 1 {
			yield([]float64{float64(total)})
			return
		}
		for last := range total + 1 {
			for others := range divisions(total-last, parts-1) {
				if !yield(append(others, float64(last))) {
					return
				}
			}
		}
	}
}
