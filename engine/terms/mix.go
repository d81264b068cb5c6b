package terms

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"ddro/engine/corpus"
)

// The grid that a mix is chosen from, and the most queries that choose it.
var (
	askedWeights = []float32{0, 0.25, UsualMix.Asked, 1}
	pairWeights  = []float32{0, 0.3, UsualMix.Pairs, 0.9, 1.2}
)

const mostQueries = 1000

// ChooseMix gives the mix with the best MRR@10 on some judged queries, if it leads UsualMix by two
// standard errors. A few dozen queries would otherwise choose by luck.
func (x Index) ChooseMix(queries []corpus.Query) Mix {
	queries = queries[:min(len(queries), mostQueries)]
	if len(queries) < 2 {
		return UsualMix
	}
	ranks := map[Mix][]float64{}
	var mixes []Mix
	words, pairs := make([]float32, x.Counts.Text.Width), make([]float32, x.Counts.Text.Width)
	for _, asked := range askedWeights {
		scorer := x.Scorer(Mix{Asked: asked})
		for _, query := range queries {
			clear(words)
			clear(pairs)
			terms := x.Lexicon.Find(query.Text)
			scorer.addWords(terms, words)
			scorer.addPairs(terms, 1, pairs)
			for _, weight := range pairWeights {
				mix := Mix{asked, weight}
				if ranks[mix] == nil {
					mixes = append(mixes, mix)
				}
				ranks[mix] = append(ranks[mix], reciprocalRank(words, pairs, weight, relevant(query)))
			}
		}
	}
	best, bestLead := UsualMix, 0.0
	for _, mix := range mixes {
		gains := floats.SubTo(make([]float64, len(queries)), ranks[mix], ranks[UsualMix])
		lead, spread := stat.MeanStdDev(gains, nil)
		if lead > bestLead && lead > 2*stat.StdErr(spread, float64(len(gains))) {
			best, bestLead = mix, lead
		}
	}
	return best
}

// reciprocalRank is cut at ten, and counts a tie against the relevant document.
func reciprocalRank(words, pairs []float32, weight float32, relevant []int32) float64 {
	top := float32(0)
	for _, doc := range relevant {
		top = max(top, words[doc]+weight*pairs[doc])
	}
	rank := 1
	for doc := 0; doc < len(words) && rank <= 10; doc++ {
		if words[doc]+weight*pairs[doc] >= top && !slices.Contains(relevant, int32(doc)) {
			rank++
		}
	}
	if rank > 10 {
		return 0
	}
	return 1 / float64(rank)
}
