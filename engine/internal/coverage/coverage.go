// Package coverage measures how much of a query any one document holds, and so whether a collection seems
// to answer it. It needs no model and no list of stop words.
//
// A document holds the words of its title, its text and its training queries. A word weighs its idf times
// its necessity: the share of the training queries with that word whose answer holds it apart from them.
package coverage

import (
	"cmp"
	"math"
	"slices"

	"ddro/engine/analysis"
	"ddro/engine/bm25"
	"ddro/engine/corpus"
)

// A word's necessity is pulled towards the mean of all words by this many imagined queries.
const pull = 3

// A term is a word's number in the BM25 index or, if no document has the word, its spelling.
type term struct {
	number   uint32
	spelling string
}

// usage is what the training queries tell of a term.
type usage struct {
	docs         []uint32 // their answers that lack it in their own text, ascending
	asked, found int
}

// An Index is safe for concurrent use.
type Index struct {
	documents int
	text      *bm25.Index
	training  map[term]usage
	necessity float64 // the mean of all words
}

// New reads the training queries. The BM25 index must stay open while the result is in use.
func New(text *bm25.Index, documents int, training []corpus.Query) *Index {
	x := &Index{documents: documents, text: text, training: map[term]usage{}}
	answers := map[term][][]int{} // of each query that has the term
	for _, query := range training {
		best := query.Best()
		for _, word := range x.words(query.Text) {
			answers[word.term] = append(answers[word.term], best)
		}
	}
	asked, found := 1, 1
	for t, of := range answers {
		u := countUsage(x.postings(t), of)
		x.training[t] = u
		asked, found = asked+u.asked, found+u.found
	}
	x.necessity = float64(found) / float64(asked)
	return x
}

// countUsage takes the documents that have a term, and the answers of each training query that has it.
func countUsage(postings []uint32, answers [][]int) usage {
	u, queries := usage{asked: len(answers)}, map[int]int{}
	for _, doc := range slices.Concat(answers...) {
		queries[doc]++
		if queries[doc] == 1 && !has(postings, doc) {
			u.docs = append(u.docs, uint32(doc))
		}
	}
	slices.Sort(u.docs)
	for _, docs := range answers {
		if slices.ContainsFunc(docs, func(doc int) bool { return queries[doc] > 1 || has(postings, doc) }) {
			u.found++
		}
	}
	return u
}

func has(docs []uint32, doc int) bool {
	_, found := slices.BinarySearch(docs, uint32(doc))
	return found
}

func (x *Index) postings(t term) []uint32 {
	if t.spelling != "" {
		return nil
	}
	return x.text.Postings(t.number)
}

// A word is one of a query's, with the documents that hold it.
type word struct {
	term
	text           string
	inText, inAsks []uint32 // disjoint
}

func (w word) holders() int { return len(w.inText) + len(w.inAsks) }

// words gives a text's, each term once.
func (x *Index) words(text string) (words []word) {
	met := map[term]bool{}
	for letters := range analysis.Words(text) {
		number, found := x.text.Term(letters)
		t := term{number: number}
		if !found {
			t = term{spelling: string(letters)}
		}
		if !met[t] {
			met[t] = true
			words = append(words, word{t, string(letters), x.postings(t), x.training[t].docs})
		}
	}
	return words
}

func (x *Index) weight(w word) float64 {
	u := x.training[w.term]
	idf := math.Log((float64(x.documents) + 1) / (float64(w.holders()) + 0.5))
	return idf * (float64(u.found) + pull*x.necessity) / (float64(u.asked) + pull)
}

// held gives the weight of the words that each document holds.
func (x *Index) held(words []word) []float64 {
	held := make([]float64, x.documents)
	for _, w := range words {
		weight := x.weight(w)
		for _, docs := range [][]uint32{w.inText, w.inAsks} {
			for _, doc := range docs {
				held[doc] += weight
			}
		}
	}
	return held
}

// Knows reports whether each word of a text is held by some document.
func (x *Index) Knows(text string) bool {
	return !slices.ContainsFunc(x.words(text), func(w word) bool { return w.holders() == 0 })
}

// Shares reports whether two texts have a term in common.
func (x *Index) Shares(a, b string) bool {
	others := x.words(b)
	return slices.ContainsFunc(x.words(a), func(w word) bool {
		return slices.ContainsFunc(others, func(other word) bool { return other.term == w.term })
	})
}

// Touches reports whether a document's own text has a word of the query that most others lack: at most a
// quarter of the documents have it.
func (x *Index) Touches(query string, doc int) bool {
	return slices.ContainsFunc(x.words(query), func(w word) bool {
		return len(w.inText) <= max(x.documents/4, 2) && has(w.inText, doc)
	})
}

// Fit gives a measure of how well a word goes with a query: the most that a document with that word holds of it.
func (x *Index) Fit(query string) func(word string) float64 {
	held := x.held(x.words(query))
	return func(text string) (most float64) {
		for _, w := range x.words(text) {
			for _, docs := range [][]uint32{w.inText, w.inAsks} {
				for _, doc := range docs {
					most = max(most, held[doc])
				}
			}
		}
		return most
	}
}

// A Match is what the closest document holds of a query.
type Match struct {
	// Share is 1 if it holds every word, and 0 if it holds none. Otherwise it is
	//
	//	weight held / (weight of the query + ½ ln documents)
	//
	// The last term asks more of a short query, of which chance alone may cover half.
	Share   float64
	Unknown []string // words that no document holds
	Missing []string // other words that it lacks, the weightiest first
}

// Match finds the document that holds the greatest weight of a query.
func (x *Index) Match(query string) (m Match) {
	words := x.words(query)
	if len(words) == 0 {
		return m
	}
	slices.SortStableFunc(words, func(a, b word) int { return cmp.Compare(x.weight(b), x.weight(a)) })
	held := x.held(words)
	closest := slices.Index(held, slices.Max(held))
	whole := math.Log(float64(x.documents)) / 2
	for _, w := range words {
		whole += x.weight(w)
		if w.holders() == 0 {
			m.Unknown = append(m.Unknown, w.text)
		} else if !has(w.inText, closest) && !has(w.inAsks, closest) {
			m.Missing = append(m.Missing, w.text)
		}
	}
	m.Share = 1
	if len(m.Unknown)+len(m.Missing) > 0 {
		m.Share = held[closest] / whole
	}
	return m
}
