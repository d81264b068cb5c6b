package analysis

import "slices"

// A Lexicon numbers the terms of a collection, from 0 in the order in which they are met.
type Lexicon struct {
	Stemmer   Stemmer
	Spellings []string         // by term: the first word that had it
	Terms     map[string]int32 // by [Stemmer.Term]
	Folded    map[string]int32 // by each word that was added, without its accents
}

// Unknown stands for a word that the lexicon lacks.
const Unknown = -1

// NewLexicon gives an empty one.
func NewLexicon(stemmer Stemmer) *Lexicon {
	return &Lexicon{Stemmer: stemmer, Terms: map[string]int32{}, Folded: map[string]int32{}}
}

// Add gives the terms of some texts' words, in order, numbering those that are new.
func (l *Lexicon) Add(texts ...string) (terms []int32) {
	for word := range Words(texts...) {
		folded := Fold(word)
		term, seen := l.Folded[string(folded)]
		if !seen {
			key := string(l.Stemmer.Term(word))
			term, seen = l.Terms[key]
			if !seen {
				term = int32(len(l.Spellings))
				l.Terms[key], l.Spellings = term, append(l.Spellings, string(word))
			}
			l.Folded[string(folded)] = term
		}
		terms = append(terms, term)
	}
	return terms
}

// Find is Add without adding: a new word is Unknown. It is safe for concurrent use.
func (l *Lexicon) Find(text string) (terms []int32) {
	for word := range Words(text) {
		terms = append(terms, l.Term(word))
	}
	return terms
}

// Term is Find for one of [Words].
func (l *Lexicon) Term(word []byte) int32 {
	if term, known := l.Folded[string(Fold(word))]; known {
		return term
	}
	if term, known := l.Terms[string(l.Stemmer.Term(word))]; known {
		return term
	}
	return Unknown
}

// Chain drops the single characters from a text's terms, in place, so that each term that is left takes the
// text further than the one before it.
func (l *Lexicon) Chain(terms []int32) []int32 {
	return slices.DeleteFunc(terms, func(term int32) bool { return term != Unknown && IsCharacter(l.Spellings[term]) })
}
