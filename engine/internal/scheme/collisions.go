package scheme

import "slices"

// colliding counts the documents that share a docid with another.
func colliding(docids [][]int32) (n int) {
	sorted := slices.SortedFunc(slices.Values(docids), slices.Compare)
	for i, tokens := range sorted {
		if i > 0 && slices.Equal(tokens, sorted[i-1]) || i+1 < len(sorted) && slices.Equal(tokens, sorted[i+1]) {
			n++
		}
	}
	return n
}
