package bm25

import (
	"cmp"
	"slices"

	"ddro/engine/analysis"
)

// Hit is a document, by its number in the corpus, and its score.
type Hit struct {
	Doc   int
	Score float64
}

const bins = 4096

// accumulator is one search's working memory. Its scores are all zero between searches.
type accumulator struct {
	scores    []float64
	histogram [bins]int32
}

// Search returns the best k documents that share a term with the query, best first.
// Ties go to the greater document id, as in trec_eval.
func (x *Index) Search(query string, k int) []Hit {
	terms := x.queryTerms(query)
	if len(terms) == 0 || k <= 0 {
		return nil
	}
	a := x.scratch.Get().(*accumulator)
	defer x.scratch.Put(a)
	return x.best(a, k, x.addTerms(a.scores, terms))
}

// Scores gives every document's score.
func (x *Index) Scores(query string) []float64 {
	scores := make([]float64, len(x.damping))
	x.addTerms(scores, x.queryTerms(query))
	return scores
}

func (x *Index) queryTerms(query string) (terms []uint32) {
	for word := range analysis.Words(query) {
		if term, found := x.term(word); found {
			terms = append(terms, term)
		}
	}
	return terms
}

// addTerms gives a ceiling that no score is above.
func (x *Index) addTerms(scores []float64, terms []uint32) (ceiling float64) {
	slices.Sort(terms)
	for len(terms) > 0 {
		repeats, _ := slices.BinarySearch(terms, terms[0]+1)
		weight := float64(repeats) * x.idf(terms[0])
		x.accumulate(scores, terms[0], weight)
		ceiling += weight
		terms = terms[repeats:]
	}
	return ceiling
}

func (x *Index) accumulate(scores []float64, term uint32, weight float64) {
	docs := x.docs[x.starts[term]:x.starts[term+1]]
	counts := x.counts[x.starts[term]:][:len(docs)]
	damping := x.damping[:len(scores)]
	for i, doc := range docs {
		tf := float64(counts[i])
		scores[doc] += weight * (tf / (tf + damping[doc]))
	}
}

// best is a counting sort of the scores, none of which is above the ceiling, that keeps
// only the bins that reach into the top k. At k = 1000 a heap would cost more than the scoring.
func (x *Index) best(a *accumulator, k int, ceiling float64) []Hit {
	scale := (bins - 1) / ceiling
	clear(a.histogram[:])
	for _, score := range a.scores {
		if score > 0 {
			a.histogram[int(score*scale)]++
		}
	}
	lowest, kept := bins, 0
	for lowest > 0 && kept < k {
		lowest--
		count := int(a.histogram[lowest])
		a.histogram[lowest] = int32(kept) // from here on, where the bin's next hit goes
		kept += count
	}
	hits := make([]Hit, kept)
	for doc, score := range a.scores {
		if bin := int(score * scale); bin >= lowest && score > 0 {
			hits[a.histogram[bin]] = Hit{doc, score}
			a.histogram[bin]++
		}
	}
	clear(a.scores)

	start := int32(0)
	for _, end := range slices.Backward(a.histogram[lowest:]) {
		if end-start > 1 {
			slices.SortFunc(hits[start:end], x.compare)
		}
		start = end
	}
	if kept > k {
		return slices.Clone(hits[:k])
	}
	return hits
}

func (x *Index) compare(a, b Hit) int {
	if a.Score != b.Score {
		return cmp.Compare(b.Score, a.Score)
	}
	return cmp.Compare(x.idRanks[b.Doc], x.idRanks[a.Doc])
}
