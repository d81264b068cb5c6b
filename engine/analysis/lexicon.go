package analysis

// A Lexicon numbers the terms of a collection, from 0 in the order in which they are met.
type Lexicon struct {
	Stemmed   bool
	Spellings []string         // by term: the first word that had it
	Terms     map[string]int32 // by stem, or by word if not Stemmed

	byWord map[string]int32 // spares the stemmer a word that it has seen
}

// Unknown stands for a word that the lexicon lacks.
const Unknown = -1

// NewLexicon gives an empty one.
func NewLexicon(stemmed bool) *Lexicon {
	return &Lexicon{Stemmed: stemmed, Terms: map[string]int32{}, byWord: map[string]int32{}}
}

// Add gives the terms of some texts' words, in order, numbering those that are new.
func (l *Lexicon) Add(texts ...string) (terms []int32) {
	for word := range Words(texts...) {
		term, seen := l.byWord[string(word)]
		if !seen {
			key := l.key(word)
			term, seen = l.Terms[key]
			if !seen {
				term = int32(len(l.Spellings))
				l.Terms[key], l.Spellings = term, append(l.Spellings, string(word))
			}
			l.byWord[string(word)] = term
		}
		terms = append(terms, term)
	}
	return terms
}

// Find is Add without adding: a new word is Unknown. It is safe for concurrent use.
func (l *Lexicon) Find(text string) (terms []int32) {
	for word := range Words(text) {
		term, known := l.Terms[l.key(word)]
		if !known {
			term = Unknown
		}
		terms = append(terms, term)
	}
	return terms
}

func (l *Lexicon) key(word []byte) string {
	if l.Stemmed {
		return string(Stem(word))
	}
	return string(word)
}
