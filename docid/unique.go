package docid

import "slices"

// UniquePQ returns PQ docids, which have equal lengths, with no two equal. If
// any collide, every docid gains the same number of positions, which number
// the documents of each group in order. As in [Codebook.Docids], code c at
// position p is the token first + codes·p + c.
//
// With fewer than two codes, collisions remain. The result may share memory
// with docids, which is not modified.
func UniquePQ(docids [][]int32, first int32, codes int) [][]int32 {
	unique := slices.Clone(docids)
	numbers := make([]int, len(docids))
	largest := 0
	for _, group := range collisions(len(docids), func(i int) []int32 { return docids[i] }) {
		largest = max(largest, len(group))
		for number, doc := range group {
			numbers[doc] = number
		}
	}
	if largest == 0 || codes < 2 {
		return unique
	}
	width := 1
	for room := codes; room < largest; room *= codes {
		width++
	}
	for i, docid := range docids {
		unique[i] = append(slices.Clone(docid), make([]int32, width)...)
		number := numbers[i]
		for position := len(unique[i]) - 1; position >= len(docid); position-- {
			unique[i][position] = first + int32(codes*position+number%codes)
			number /= codes
		}
	}
	return unique
}
