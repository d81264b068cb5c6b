package eval

// precision is the share of the first k ranks that hold a relevant document,
// empty ranks included: trec_eval's P_k.
func precision(r ranking, k int) float64 {
	return float64(r.found(k)) / float64(k)
}
