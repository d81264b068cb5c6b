package eval

// averagePrecision is the mean, over all relevant documents, of the precision
// at each one's rank; one outside the first k ranks adds 0. Its mean is MAP:
// trec_eval's map, or map_cut_k.
func averagePrecision(r ranking, k int) float64 {
	found, sum := 0, 0.0
	for i, grade := range top(r.grades, k) {
		if grade >= r.level {
			found++
			sum += float64(found) / float64(i+1)
		}
	}
	if found == 0 {
		return 0
	}
	return sum / float64(r.relevant)
}
