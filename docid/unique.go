package docid

import (
	"encoding/binary"
	"slices"
)

// UniqueTU returns TU docids, which end in EOS, with none equal to or a prefix
// of another. Documents that share a docid are numbered in order, by a suffix
// of the same width that is spelt in the alphabet's tokens and stands before
// the EOS; a number that would give another document's docid is passed over.
// An EOS inside a docid is dropped, and all else is unchanged.
//
// The alphabet needs two tokens other than EOS: with fewer, collisions remain.
// The result may share memory with docids, which is not modified.
func UniqueTU(docids [][]int32, alphabet []int32) [][]int32 {
	unique := slices.Clone(docids)
	for i, docid := range unique {
		if len(docid) == 0 || slices.Index(docid, eos) != len(docid)-1 {
			unique[i] = append(slices.DeleteFunc(slices.Clone(docid), func(token int32) bool { return token == eos }), eos)
		}
	}
	var digits []int32
	for _, token := range alphabet {
		if token != eos && !slices.Contains(digits, token) {
			digits = append(digits, token)
		}
	}
	groups := collisions(len(unique), func(i int) []int32 { return unique[i] })
	if len(groups) == 0 || len(digits) < 2 {
		return unique
	}
	taken := make(map[string]bool, len(unique))
	for _, docid := range unique {
		taken[key(docid)] = true
	}
	for _, group := range groups {
		shared := unique[group[0]]
		for i, docid := range freeDocids(shared[:len(shared)-1], len(group), digits, taken) {
			unique[group[i]] = docid
			taken[key(docid)] = true
		}
	}
	return unique
}

// freeDocids returns the first count docids, not yet taken, that extend stem
// by the narrowest suffix that has room for them all.
func freeDocids(stem []int32, count int, digits []int32, taken map[string]bool) [][]int32 {
	free := make([][]int32, 0, count)
	for width, room := suffixWidth(count, len(digits)); ; width, room = width+1, room*len(digits) {
		free = free[:0]
		for number := range room {
			docid := appendNumber(stem, number, len(digits), width, func(_, digit int) int32 { return digits[digit] })
			docid = append(docid, eos)
			if !taken[key(docid)] {
				free = append(free, docid)
			}
			if len(free) == count {
				return free
			}
		}
	}
}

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
	width, _ := suffixWidth(largest, codes)
	for i, docid := range docids {
		unique[i] = appendNumber(docid, numbers[i], codes, width, func(position, code int) int32 {
			return first + int32(codes*position+code)
		})
	}
	return unique
}

// suffixWidth returns how many digits count numbers need, and how many numbers
// that many digits hold.
func suffixWidth(count, base int) (width, room int) {
	for width, room = 1, base; room < count; room *= base {
		width++
	}
	return width, room
}

// appendNumber returns a copy of stem followed by number, most significant
// digit first.
func appendNumber(stem []int32, number, base, width int, token func(position, digit int) int32) []int32 {
	docid := make([]int32, len(stem)+width, len(stem)+width+1)
	copy(docid, stem)
	for position := len(docid) - 1; position >= len(stem); position-- {
		docid[position] = token(position, number%base)
		number /= base
	}
	return docid
}

func key(docid []int32) string {
	packed := make([]byte, 0, 4*len(docid))
	for _, token := range docid {
		packed = binary.LittleEndian.AppendUint32(packed, uint32(token))
	}
	return string(packed)
}
