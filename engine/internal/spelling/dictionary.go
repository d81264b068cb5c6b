// Package spelling corrects and completes the words of a query from those of a collection.
package spelling

import (
	"cmp"
	"iter"
	"maps"
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hbollon/go-edlib"

	"ddro/engine/analysis"
)

const (
	// mostWords bounds a dictionary, and so the time of a look-up. The rarest words are left out.
	mostWords = 300_000
	// longestWord is in letters. Anything longer is a hash or an accident.
	longestWord = 40
)

// A Dictionary is a collection's words, in alphabetical order. It is plain data, so that it can be cached.
type Dictionary []Entry

// An Entry is a word as analysis.Words gives it.
type Entry struct {
	Word    string
	Count   int
	Letters uint64 // see letterSet
}

// NewDictionary counts the words of some texts.
func NewDictionary(texts iter.Seq[string]) Dictionary {
	counts := map[string]int{}
	for text := range texts {
		for word := range analysis.Words(text) {
			counts[string(word)]++
		}
	}
	maps.DeleteFunc(counts, func(word string, _ int) bool { return !spellable(word) })
	d := make(Dictionary, 0, len(counts))
	for word, count := range counts {
		d = append(d, Entry{word, count, letterSet(word)})
	}
	slices.SortFunc(d, commonestFirst)
	d = d[:min(len(d), mostWords)]
	slices.SortFunc(d, func(a, b Entry) int { return strings.Compare(a.Word, b.Word) })
	return d
}

func commonestFirst(a, b Entry) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.Word, b.Word)) }

// spellable leaves out numbers, codes and the grams of a script without spaces: a near one is another thing altogether.
func spellable(word string) bool {
	letters := utf8.RuneCountInString(word)
	return letters >= 2 && letters <= longestWord && !strings.ContainsFunc(word, unicode.IsDigit) && !analysis.IsGram(word)
}

// letterSet has a bit for each letter. One edit changes two bits at most, which rules most words out at once.
func letterSet(word string) (set uint64) {
	for _, letter := range word {
		set |= 1 << (letter % 64)
	}
	return set
}

func (d Dictionary) find(word string) (at int, found bool) {
	return slices.BinarySearchFunc(d, word, func(e Entry, word string) int { return strings.Compare(e.Word, word) })
}

// completions gives the words that start with a prefix.
func (d Dictionary) completions(prefix string) []Entry {
	start, _ := d.find(prefix)
	end := start
	for end < len(d) && strings.HasPrefix(d[end].Word, prefix) {
		end++
	}
	return slices.Clone(d[start:end])
}

// nearest gives the words that are the fewest edits away: one for a word of four letters or more, and up to
// two from eight. An edit adds, drops or changes a letter, or swaps two neighbours.
func (d Dictionary) nearest(word string) (nearest []Entry) {
	length, letters := utf8.RuneCountInString(word), letterSet(word)
	fewest := min(length/4, 2)
	for _, e := range d {
		if bits.OnesCount64(letters^e.Letters) > 2*fewest {
			continue
		}
		if longer := utf8.RuneCountInString(e.Word) - length; longer > fewest || -longer > fewest {
			continue
		}
		edits := edlib.OSADamerauLevenshteinDistance(word, e.Word)
		if edits < fewest {
			fewest, nearest = edits, nil
		}
		if edits == fewest {
			nearest = append(nearest, e)
		}
	}
	return nearest
}
