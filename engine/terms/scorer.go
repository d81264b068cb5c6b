package terms

import (
	"slices"

	"ddro/engine/analysis"
	"ddro/engine/corpus"
	"ddro/engine/sparse"
)

// A Mix weighs the scorer's parts against a word of the text.
type Mix struct {
	Asked float32 // a word of the document's training queries
	Pairs float32 // a pair of words, which has no idf
}

// UsualMix serves where dev does not clearly call for another.
var UsualMix = Mix{Asked: 0.5, Pairs: 0.6}

// Index is a collection, counted. It is plain data, so that it can be cached.
type Index struct {
	Lexicon *analysis.Lexicon
	Counts  *Counts
	Pairs   Pairs
}

// NewIndex counts the documents and the training queries. progress is told how many documents are done.
func NewIndex(c *corpus.Corpus, stemmer analysis.Stemmer, progress func(documents int)) Index {
	lexicon, texts := analysis.NewLexicon(stemmer), make([][]int32, c.Len())
	for i := range texts {
		doc := c.Document(i)
		texts[i] = lexicon.Add(doc.Title, doc.Text)
		progress(i)
	}
	questions := Questions(c, func(text string) []int32 { return lexicon.Add(text) })
	vocabulary := len(lexicon.Spellings)
	counts := Count(vocabulary, len(texts), func(doc int) []int32 { return texts[doc] }, questions)
	for i := range texts {
		texts[i] = lexicon.Chain(texts[i])
	}
	return Index{Lexicon: lexicon, Counts: counts, Pairs: indexPairs(vocabulary, texts)}
}

// Questions gives a collection's training queries, as `analyse` cuts them into terms.
func Questions(c *corpus.Corpus, analyse func(text string) []int32) (questions []Question) {
	for _, query := range c.Split(corpus.Train) {
		questions = append(questions, Question{Terms: analyse(query.Text), Docs: relevant(query)})
	}
	return questions
}

func relevant(query corpus.Query) (docs []int32) {
	for _, judgment := range query.Judgments {
		if judgment.Grade >= 1 {
			docs = append(docs, int32(judgment.Doc))
		}
	}
	return docs
}

// A Scorer is an index under one mix. It is safe for concurrent use.
type Scorer struct {
	index                Index
	mix                  Mix
	words                sparse.Matrix
	damping, pairDamping []float32
}

// Scorer prepares the weights of a mix.
func (x Index) Scorer(mix Mix) *Scorer {
	return &Scorer{index: x, mix: mix, words: x.Counts.Scores(mix.Asked), damping: x.Counts.damping(mix.Asked), pairDamping: x.Counts.damping(0)}
}

// Score fills scores, which has a place for every document.
func (s *Scorer) Score(query string, scores []float32) {
	clear(scores)
	terms := s.index.Lexicon.Find(query)
	s.addWords(terms, scores)
	s.addPairs(terms, s.mix.Pairs, scores)
}

func (s *Scorer) addWords(terms []int32, scores []float32) {
	for _, term := range terms {
		if term == analysis.Unknown {
			continue
		}
		docs, values := s.words.Row(int(term))
		for i, doc := range docs {
			scores[doc] += values[i]
		}
	}
}

func (s *Scorer) addPairs(terms []int32, weight float32, scores []float32) {
	terms = s.index.Lexicon.Chain(slices.Clone(terms))
	for i := 1; i < len(terms); i++ {
		if terms[i-1] == analysis.Unknown || terms[i] == analysis.Unknown {
			continue
		}
		s.index.Pairs.each(terms[i-1], terms[i], func(doc uint32, count float32) {
			scores[doc] += weight * saturate(count, s.pairDamping[doc])
		})
	}
}

// Forget corrects a query's scores as if one training query's words had never been counted towards its
// documents. Without it the scorer knows the answer to that query, and to any shortening of it.
func (s *Scorer) Forget(training corpus.Query, query string, scores []float32) {
	counts, own := s.index.Counts, map[int32]float32{}
	for _, term := range s.index.Lexicon.Find(training.Text) {
		own[term]++
	}
	for _, term := range s.index.Lexicon.Find(query) {
		repeats := own[term]
		if term == analysis.Unknown || repeats == 0 {
			continue
		}
		for _, doc := range relevant(training) {
			at, _ := counts.Text.Find(int(term), doc)
			count := counts.Text.Values[at] + s.mix.Asked*(counts.Asked[at]-repeats)
			scores[doc] += counts.Weights[term]*saturate(count, s.damping[doc]) - s.words.Values[at]
		}
	}
}
