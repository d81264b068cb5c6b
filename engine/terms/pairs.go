package terms

import "slices"

// Pairs finds the documents in which one term follows another.
type Pairs struct {
	Ends []int    // where each first term's entries end
	Next []uint64 // one for each occurrence, ascending within a first term: the second term, then the document
}

func indexPairs(vocabulary int, texts [][]int32) Pairs {
	p := Pairs{Ends: make([]int, vocabulary)}
	for _, text := range texts {
		for i := 1; i < len(text); i++ {
			p.Ends[text[i-1]]++
		}
	}
	start := 0
	for term, count := range p.Ends {
		p.Ends[term] = start
		start += count
	}
	p.Next = make([]uint64, start)
	for doc, text := range texts {
		for i := 1; i < len(text); i++ {
			p.Next[p.Ends[text[i-1]]] = uint64(text[i])<<32 | uint64(doc)
			p.Ends[text[i-1]]++
		}
	}
	for term := range vocabulary {
		slices.Sort(p.after(int32(term)))
	}
	return p
}

func (p Pairs) after(first int32) []uint64 {
	if first == 0 {
		return p.Next[:p.Ends[0]]
	}
	return p.Next[p.Ends[first-1]:p.Ends[first]]
}

// each gives every document that has the pair, with how often it does.
func (p Pairs) each(first, second int32, found func(doc uint32, count float32)) {
	entries := p.after(first)
	start, _ := slices.BinarySearch(entries, uint64(second)<<32)
	end, _ := slices.BinarySearch(entries, uint64(second+1)<<32)
	for at := start; at < end; {
		count := 1
		for at+count < end && entries[at+count] == entries[at] {
			count++
		}
		found(uint32(entries[at]), float32(count))
		at += count
	}
}
