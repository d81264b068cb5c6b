package eval

// hits is 1 if a relevant document stands in the first k ranks, and else 0:
// trec_eval's success_k. It equals recall only where one document is relevant.
func hits(r ranking, k int) float64 {
	return float64(min(r.found(k), 1))
}
