package models

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"ddro/engine/corpus"
	"ddro/engine/lowrank"
	"ddro/engine/sparse"
)

// The weights of a meaning beside the lexical part that dev chooses among. The first is the usual one.
var meaningWeights = []float64{1, 0, 0.25, 0.5, 0.75, 1.5, 2, 3}

// chooseWeight gives the weight of the best MRR@10 on dev, if it leads the usual one by a standard
// error. A few dozen queries would otherwise choose by luck, and spans of the text would flatter its words.
func (m meaning) chooseWeight(byTerm sparse.Matrix, c *corpus.Corpus, termsOf func(query string) []int32) (float64, error) {
	const mostQueries, mostScores = 1000, 1 << 25
	dev := c.Split(corpus.Dev)
	dev = dev[:min(len(dev), mostQueries, mostScores/c.Len())]
	if len(dev) < 2 || c.IsPseudo(corpus.Dev) {
		return meaningWeights[0], nil
	}
	asked := lowrank.Vectors{Length: m.terms.Length, Values: make([]float32, len(dev)*m.terms.Length)}
	for i, query := range dev {
		for _, term := range termsOf(query.Text) {
			addScaled(asked.At(i), 1, m.terms.At(int(term)))
		}
	}
	byMeaning, err := lowrank.Products(asked, m.documents)
	if err != nil {
		return 0, err
	}
	ranks := make([][]float64, len(meaningWeights))
	byWords, sums := make([]float32, c.Len()), make([]float32, c.Len())
	for i, query := range dev {
		clear(byWords)
		for _, term := range termsOf(query.Text) {
			docs, values := byTerm.Row(int(term))
			for j, doc := range docs {
				byWords[doc] += values[j]
			}
		}
		for j, weight := range meaningWeights {
			copy(sums, byWords)
			addScaled(sums, float32(weight), byMeaning.At(i))
			ranks[j] = append(ranks[j], reciprocalRank(sums, query))
		}
	}
	best, bestLead := 0, 0.0
	for j := range ranks {
		lead, spread := stat.MeanStdDev(floats.SubTo(make([]float64, len(dev)), ranks[j], ranks[0]), nil)
		if lead > bestLead && lead > stat.StdErr(spread, float64(len(dev))) {
			best, bestLead = j, lead
		}
	}
	return meaningWeights[best], nil
}

// reciprocalRank is cut at ten, and counts a tie against the relevant document. It changes the scores.
func reciprocalRank(scores []float32, query corpus.Query) float64 {
	lowest := float32(math.Inf(-1))
	top := lowest
	for _, judgment := range query.Judgments {
		if judgment.Grade > 0 {
			top, scores[judgment.Doc] = max(top, scores[judgment.Doc]), lowest
		}
	}
	rank := 1 + len(slices.DeleteFunc(scores, func(score float32) bool { return score < top }))
	if rank > 10 {
		return 0
	}
	return 1 / float64(rank)
}
