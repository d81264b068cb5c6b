// Package coverage measures how much of a query any one document holds, and so whether a collection seems
// to answer it. It needs no model.
//
// A document holds the words of its title, its text and its training queries. A word weighs its idf times
// its necessity: the share of the training queries with that word whose answer holds it apart from them.
// Until those queries say otherwise, a function word has almost none.
package coverage

import (
	"math"
	"slices"

	"ddro/engine/analysis"
	"ddro/engine/bm25"
)

// Version rises when the same collection would give other measures.
const Version = 2

// An Index is safe for concurrent use.
type Index struct {
	documents int
	text      *bm25.Index
	training  Training
	function  analysis.FunctionWords
}

// New takes the documents' BM25 index, which must stay open, and what CountTraining made with it.
func New(text *bm25.Index, documents int, training Training, language string) *Index {
	return &Index{documents, text, training, analysis.FunctionWordsOf(language)}
}

// A term is a word's number in the BM25 index or, if no document has the word, its spelling.
type term struct {
	Number   uint32
	Spelling string
}

// postings are the documents that have a term, in ascending order, and how often each has it.
type postings struct {
	Docs   []uint32
	Counts []uint16
}

func (p postings) has(doc int) bool {
	_, found := slices.BinarySearch(p.Docs, uint32(doc))
	return found
}

func (x *Index) postings(t term) (p postings) {
	if t.Spelling == "" {
		p.Docs, p.Counts = x.text.Postings(t.Number)
	}
	return p
}

// A word is one of a query's.
type word struct {
	term
	text       string
	isFunction bool
	inText     postings
	usage
}

func (w word) isContent() bool { return !w.isFunction }

func (w word) holders() int { return len(w.inText.Docs) + w.Lent }

// counts yields each document that holds the word, and how often its text and its training queries have it.
func (w word) counts(yield func(doc uint32, count float64) bool) {
	text, asked := 0, 0
	for text < len(w.inText.Docs) || asked < len(w.Answers.Docs) {
		doc, count := min(at(w.inText.Docs, text), at(w.Answers.Docs, asked)), 0.0
		if at(w.inText.Docs, text) == doc {
			count += float64(w.inText.Counts[text])
			text++
		}
		if at(w.Answers.Docs, asked) == doc {
			count += float64(w.Answers.Counts[asked])
			asked++
		}
		if !yield(doc, count) {
			return
		}
	}
}

// at gives, past the end of a list, a number above every document's.
func at(docs []uint32, i int) uint32 {
	if i == len(docs) {
		return math.MaxUint32
	}
	return docs[i]
}

// words gives a text's, each term once.
func (x *Index) words(text string) (words []word) {
	met := map[term]bool{}
	for letters := range analysis.Words(text) {
		number, found := x.text.Term(letters)
		t := term{Number: number}
		if !found {
			t = term{Spelling: string(analysis.Fold(letters))}
		}
		if !met[t] {
			met[t] = true
			words = append(words, word{t, string(letters), x.function.Has(letters), x.postings(t), x.training.Terms[t]})
		}
	}
	return words
}

func (x *Index) weight(w word) float64 {
	idf := math.Log((float64(x.documents) + 1) / (float64(w.holders()) + 0.5))
	return idf * x.training.necessity(w)
}

// rare is about the weight of a word that only one document has.
func (x *Index) rare() float64 { return math.Log(float64(x.documents)) }

// weigh gives, for each document, the weight of the words that it holds, and its score: the same sum, with
// each word's weight scaled by BM25's saturation of its count.
func (x *Index) weigh(words []word) (held, scores []float64) {
	held, scores = make([]float64, x.documents), make([]float64, x.documents)
	for _, w := range words {
		weight := x.weight(w)
		for doc, count := range w.counts {
			held[doc] += weight
			scores[doc] += weight * x.text.Saturate(doc, count)
		}
	}
	return held, scores
}

// Knows reports whether each word of a text is held by some document.
func (x *Index) Knows(text string) bool {
	return !slices.ContainsFunc(x.words(text), func(w word) bool { return w.holders() == 0 })
}

// IsFunction reports whether a text has only words such as "how" and "do", which say nothing of a subject.
func (x *Index) IsFunction(text string) bool {
	words := x.words(text)
	return len(words) > 0 && !slices.ContainsFunc(words, word.isContent)
}

// Shares reports whether two texts have a term in common.
func (x *Index) Shares(a, b string) bool {
	others := x.words(b)
	return slices.ContainsFunc(x.words(a), func(w word) bool {
		return slices.ContainsFunc(others, func(other word) bool { return other.term == w.term })
	})
}

// Touches reports whether a document's own text has a content word of the query that most others lack: at most
// a quarter of the documents have it.
func (x *Index) Touches(query string, doc int) bool {
	return slices.ContainsFunc(x.words(query), func(w word) bool {
		return w.isContent() && len(w.inText.Docs) <= max(x.documents/4, 2) && w.inText.has(doc)
	})
}

// Fit gives a measure of how well a word goes with a query: the most that a document with that word holds of it.
func (x *Index) Fit(query string) func(word string) float64 {
	held, _ := x.weigh(x.words(query))
	return func(text string) (most float64) {
		for _, w := range x.words(text) {
			for doc := range w.counts {
				most = max(most, held[doc])
			}
		}
		return most
	}
}
