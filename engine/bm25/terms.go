package bm25

import (
	"cmp"
	"slices"

	"ddro/engine/analysis"
)

// Terms returns the document's n words of highest tf · idf, in the order of its title and
// text. Each is in lower case and unstemmed, spelt as where it first stands.
func (x *Index) Terms(doc int, n int) []string {
	type candidate struct {
		word     string
		position int
		idf      float64
		tf       float64
	}
	var (
		candidates []candidate
		spellings  vocabulary
		positions  []int // of each spelling's candidate
		byTerm     = map[uint32]int{}
	)
	document := x.corpus.Document(doc)
	for word := range analysis.Words(document.Title, document.Text) {
		spelling, added := spellings.add(word)
		if added {
			term, _ := x.term(word)
			if _, met := byTerm[term]; !met {
				byTerm[term] = len(candidates)
				candidates = append(candidates, candidate{word: string(word), position: len(candidates), idf: x.idf(term)})
			}
			positions = append(positions, byTerm[term])
		}
		candidates[positions[spelling]].tf++
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.tf*b.idf, a.tf*a.idf), a.position-b.position)
	})
	candidates = candidates[:min(max(n, 0), len(candidates))]
	slices.SortFunc(candidates, func(a, b candidate) int { return a.position - b.position })
	terms := make([]string, len(candidates))
	for i, c := range candidates {
		terms[i] = c.word
	}
	return terms
}
