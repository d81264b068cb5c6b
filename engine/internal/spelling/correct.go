package spelling

import (
	"regexp"
	"slices"
	"strings"

	"ddro/engine/analysis"
	"ddro/engine/diagnosis"
)

const (
	// mostLookUps bounds the time that a pasted page takes. Later words stay as they are.
	mostLookUps = 16
	// mostCandidates of a word, the commonest, are tried against the rest of the query.
	mostCandidates = 200
)

// A Collection says what words mean to its documents.
type Collection interface {
	// Knows reports whether some document has the word, in any of its forms.
	Knows(word string) bool
	// IsFunction reports whether it is a word such as "what", which is no slip even where no document has it.
	IsFunction(word string) bool
	// Shares reports whether two words are forms of one.
	Shares(a, b string) bool
	// Fit gives a measure of how well a word goes with a query.
	Fit(query string) func(word string) float64
}

var typedWord = regexp.MustCompile(`[\p{L}\p{M}\p{N}]+`)

// Correct replaces each word that the collection lacks by its nearest. A word that ends the query may be
// half typed, and is completed if it can be. Of several candidates it takes the one that goes best with the
// rest of the query, and then the commonest. All else stays as it was typed.
func (d Dictionary) Correct(query string, collection Collection) diagnosis.Correction {
	var (
		corrected strings.Builder
		changes   []diagnosis.Change
		fit       func(string) float64
		copied    int
		lookUps   int
	)
	for _, span := range typedWord.FindAllStringIndex(query, -1) {
		typed := query[span[0]:span[1]]
		word, single := analysed(typed)
		if _, listed := d.find(word); !single || listed || !spellable(word) || collection.IsFunction(word) || lookUps == mostLookUps {
			continue
		}
		lookUps++
		candidates := d.candidates(word, span[1] == len(query), collection)
		if len(candidates) == 0 {
			continue
		}
		if fit == nil {
			fit = collection.Fit(query)
		}
		chosen := choose(candidates, fit)
		corrected.WriteString(query[copied:span[0]] + chosen)
		copied, changes = span[1], append(changes, diagnosis.Change{From: typed, To: chosen})
	}
	return diagnosis.Correction{Query: corrected.String() + query[copied:], Changes: changes}
}

// analysed gives a run of letters as a dictionary has it, and reports whether it is a single word. In a
// script without spaces it is several.
func analysed(typed string) (word string, single bool) {
	words := 0
	for letters := range analysis.Words(typed) {
		word = string(letters)
		words++
	}
	return word, words == 1
}

func (d Dictionary) candidates(word string, endsQuery bool, collection Collection) []Entry {
	var completions []Entry
	if endsQuery {
		completions = d.completions(word)
	}
	switch {
	case collection.Knows(word): // by its stem: "jupit" may become "jupiter", but "lakes" not "lakeside"
		return slices.DeleteFunc(completions, func(e Entry) bool { return !collection.Shares(word, e.Word) })
	case len(completions) > 0:
		return completions
	}
	return d.nearest(word)
}

func choose(candidates []Entry, fit func(string) float64) (chosen string) {
	slices.SortFunc(candidates, commonestFirst)
	best := -1.0
	for _, e := range candidates[:min(len(candidates), mostCandidates)] {
		if score := fit(e.Word); score > best {
			best, chosen = score, e.Word
		}
	}
	return chosen
}
