package bm25

import (
	"sync"

	"ddro/engine/analysis"
)

// The most words whose terms are remembered.
const mostStemmed = 1 << 21

// stemmed remembers words' terms, since stemming would be most of the cost of a pass over the corpus.
type stemmed struct {
	mutex sync.RWMutex
	words vocabulary
	terms []uint32 // by word
}

func (s *stemmed) term(word []byte, terms *vocabulary) (term uint32, found bool) {
	s.mutex.RLock()
	number, found := s.words.find(word)
	if found {
		term = s.terms[number]
	}
	s.mutex.RUnlock()
	if found {
		return term, true
	}
	term, found = terms.find(analysis.Stem(word))
	if found {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		if len(s.terms) < mostStemmed {
			if _, added := s.words.add(word); added {
				s.terms = append(s.terms, term)
			}
		}
	}
	return term, found
}
