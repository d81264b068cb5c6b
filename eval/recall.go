package eval

// recall is the share of the relevant documents that stand in the first k
// ranks, or 0 if none is relevant: trec_eval's recall_k.
func recall(r ranking, k int) float64 {
	if r.relevant == 0 {
		return 0
	}
	return float64(r.found(k)) / float64(r.relevant)
}
