package coverage

import (
	"maps"
	"math"
	"slices"

	"ddro/engine/bm25"
	"ddro/engine/corpus"
)

const (
	// A word's necessity is pulled towards the mean of all words by this many imagined queries.
	pull = 3
	// A function word's is pulled towards this instead.
	functionNecessity = 0.1
)

// Training is what the training queries tell of their words. It is plain data, so that it can be cached.
type Training struct {
	Terms        map[term]usage
	Asked, Found int // the sums over Terms
}

// A usage is of the queries that have one term.
type usage struct {
	Answers postings // counting queries
	Lent    int      // the answers that lack it in their own text
	Asked   int
	Found   int // those whose answer has it too, in its text or in another of its queries
}

// CountTraining reads the training queries.
func CountTraining(text *bm25.Index, queries []corpus.Query) Training {
	x := Index{text: text}
	answers := map[term][][]int{} // of each query that has the term
	for _, query := range queries {
		best := query.Best()
		for _, word := range x.words(query.Text) {
			answers[word.term] = append(answers[word.term], best)
		}
	}
	training := Training{Terms: map[term]usage{}}
	for t, of := range answers {
		u := countUsage(x.postings(t), of)
		training.Terms[t] = u
		training.Asked += u.Asked
		training.Found += u.Found
	}
	return training
}

// countUsage takes the documents that have a term, and the answers of each training query that has it.
func countUsage(inText postings, answers [][]int) usage {
	u, queries := usage{Asked: len(answers)}, map[int]int{}
	for _, doc := range slices.Concat(answers...) {
		queries[doc]++
	}
	for _, doc := range slices.Sorted(maps.Keys(queries)) {
		u.Answers.Docs = append(u.Answers.Docs, uint32(doc))
		u.Answers.Counts = append(u.Answers.Counts, uint16(min(queries[doc], math.MaxUint16)))
		if !inText.has(doc) {
			u.Lent++
		}
	}
	for _, docs := range answers {
		if slices.ContainsFunc(docs, func(doc int) bool { return queries[doc] > 1 || inText.has(doc) }) {
			u.Found++
		}
	}
	return u
}

// necessity is 1 for every content word if there are no training queries.
func (t Training) necessity(w word) float64 {
	usual := float64(t.Found+1) / float64(t.Asked+1)
	if w.isFunction {
		usual = functionNecessity
	}
	return (float64(w.Found) + pull*usual) / (float64(w.Asked) + pull)
}
