package sizing

import (
	"math"
	"slices"

	"ddro/engine/analysis"
	"ddro/engine/corpus"
	"ddro/engine/internal/scheme"
)

const sampledDocuments = 2000

// A survey is what the settings and the estimates go by.
type survey struct {
	documents       int
	examples        int // pairs of a training query and a top-graded document
	dev, test       int
	words, postings float64 // distinct terms: in the corpus, and in each document, summed
	queryWords      float64
	grams           float64 // the share of the postings that are characters or pairs of them
	relevant        float64 // documents for a judged query of train or dev

	firstWords map[string]int // of the documents' names
	sharing    int            // documents whose name begins as another does
}

func takeSurvey(c *corpus.Corpus) survey {
	s := survey{documents: c.Len(), dev: len(c.Split(corpus.Dev)), test: len(c.Split(corpus.Test)), firstWords: scheme.FirstWords(c)}
	for _, names := range s.firstWords {
		if names > 1 {
			s.sharing += names
		}
	}
	s.countWords(c)
	queries := 0.0
	for _, split := range []string{corpus.Train, corpus.Dev} {
		for _, query := range c.Split(split) {
			queries++
			s.queryWords += float64(len(slices.Collect(analysis.Words(query.Text))))
			for _, judgment := range query.Judgments {
				s.relevant += float64(min(max(judgment.Grade, 0), 1))
			}
			if split == corpus.Train {
				s.examples += len(query.Best())
			}
		}
	}
	s.queryWords, s.relevant = s.queryWords/max(1, queries), s.relevant/max(1, queries)
	return s
}

// countWords reads a sample, and takes the vocabulary to grow as Heaps' law has it.
func (s *survey) countWords(c *corpus.Corpus) {
	const heaps = 0.55
	lexicon, sampled := analysis.NewLexicon(analysis.English), min(sampledDocuments, c.Len())
	for i := range sampled {
		doc, distinct := c.Document(i*c.Len()/sampled), map[int32]bool{}
		for _, term := range lexicon.Add(doc.Title, doc.Text) {
			distinct[term] = true
		}
		s.postings += float64(len(distinct))
		for term := range distinct {
			if analysis.IsGram(lexicon.Spellings[term]) {
				s.grams++
			}
		}
	}
	s.grams /= max(1, s.postings)
	growth := float64(c.Len()) / float64(sampled)
	s.words, s.postings = float64(len(lexicon.Spellings))*math.Pow(growth, heaps), s.postings*growth
}
