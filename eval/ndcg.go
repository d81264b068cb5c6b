package eval

import "math"

// ndcg is DCG = Σ grade / log₂(rank + 1) over the first k ranks, divided by the
// DCG of the best order of the judged documents: trec_eval's ndcg_cut_k. As
// there, every positive grade is a gain, whatever the least relevant grade is.
func ndcg(r ranking, k int) float64 {
	ideal := dcg(top(r.ideal, k))
	if ideal == 0 {
		return 0
	}
	return dcg(top(r.grades, k)) / ideal
}

func dcg(grades []int) float64 {
	sum := 0.0
	for i, grade := range grades {
		if grade > 0 {
			sum += float64(grade) / math.Log2(float64(i+2))
		}
	}
	return sum
}
