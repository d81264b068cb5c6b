package eval

// reciprocalRank is 1 / the rank of the first relevant document, or 0 if there
// is none in the first k ranks. Its mean is MRR@k; uncut, it is trec_eval's recip_rank.
func reciprocalRank(r ranking, k int) float64 {
	for i, grade := range top(r.grades, k) {
		if grade >= r.level {
			return 1 / float64(i+1)
		}
	}
	return 0
}
