package retriever

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"ddro/eval"
)

// best ranks the depth highest scores, where id names the document of each. Ties go to the greater
// id, as in trec_eval.
func best[Score float32 | float64](scores []Score, id func(i int) string, depth int) []eval.Hit {
	var hits []eval.Hit
	cut := func() {
		slices.SortFunc(hits, func(a, b eval.Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), strings.Compare(b.Doc, a.Doc)) })
		hits = hits[:min(depth, len(hits))]
	}
	floor := math.Inf(-1) // no lower score can be among the best
	for i, score := range scores {
		if float64(score) < floor {
			continue
		}
		hits = append(hits, eval.Hit{Doc: id(i), Score: float64(score)})
		if len(hits)/2 == depth {
			cut()
			floor = hits[depth-1].Score
		}
	}
	cut()
	return hits
}
