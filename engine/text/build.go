package text

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"ddro/engine/analysis"
)

// BuildOptions shape the vocabulary that [Build] makes.
type BuildOptions struct {
	// Words is how many of the texts' most frequent words become tokens.
	Words int
	// Keep lists texts, such as the docids, whose every word is one token.
	Keep []string
	// SplitInflections spells an inflected English word as its stem and a
	// suffix, so that its forms share an embedding and count as one of Words.
	SplitInflections bool
	// AddStems gives a small vocabulary its English words' stems too, so that
	// "volcano" is known where the texts have only "volcanoes".
	AddStems bool
}

// These scores make the spelling with the fewest pieces win, then one that
// ends in a suffix, then the one with the longest first piece. They are exact
// in binary, so that every implementation breaks the remaining ties alike.
const (
	wordScore      = -10
	suffixScore    = -10
	characterScore = -12
	scorePerByte   = 1.0 / 64

	longestBuilt  = 48 // bytes; a longer word is a hash or an accident
	maxCharacters = 4096
	mostWithStems = 60_000 // words; more have most forms already
	alphabet      = "abcdefghijklmnopqrstuvwxyz0123456789"
)

// Build makes a vocabulary of whole words from texts, for a model that is
// trained from scratch. The numbers 0 to 99 are always tokens, and other words
// are spelt from a known word or letter, common suffixes and characters.
//
// The tokenizer ignores case, accents and all that is not a letter or a digit.
// The grams of [analysis.Words] count as words, so a text's tokens may overlap.
// The result does not depend on the order of the texts.
func Build(texts iter.Seq[string], options BuildOptions) (*Tokenizer, error) {
	if options.Words < 0 {
		return nil, fmt.Errorf("a vocabulary cannot have %d words", options.Words)
	}
	source := foldingSpecification()
	s, err := newSplitter(source.Normalizer, source.PreTokenizer)
	if err != nil {
		return nil, err
	}
	counts, kept := countWords(texts, s), countWords(slices.Values(options.Keep), s)
	source.Normalizer.Normalizers = append(source.Normalizer.Normalizers, gramSteps(gramCharacters(counts, kept))...)
	characters := slices.Concat(strings.Split(alphabet, ""), mostFrequent(countCharacters(counts), maxCharacters))
	maps.DeleteFunc(counts, func(word string, _ int) bool { return len(word) > longestBuilt })
	if options.SplitInflections {
		counts = countStems(counts, kept)
	}

	words := mostFrequent(counts, options.Words)
	if options.AddStems {
		words = withStems(words, min(options.Words, mostWithStems))
	}

	listed := map[string]bool{}
	list := func(text string, score float64) {
		if !listed[text] {
			listed[text] = true
			source.Model.Vocab = append(source.Model.Vocab, piece{text, score})
		}
	}
	for _, control := range controlPieces {
		list(control, 0)
	}
	list(boundary, characterScore)
	numbers := make([]string, 100)
	for n := range numbers {
		numbers[n] = strconv.Itoa(n)
	}
	for _, word := range slices.Concat(numbers, slices.Sorted(maps.Keys(kept)), words, strings.Split(alphabet, "")) {
		list(boundary+word, wordScore+scorePerByte*float64(min(len(word), longestBuilt)))
	}
	for _, suffix := range suffixes {
		list(suffix, suffixScore)
	}
	for n := range numbers {
		list(fmt.Sprintf("%02d", n), suffixScore)
	}
	for _, character := range characters {
		list(character, characterScore)
	}
	return newTokenizer(source)
}

func replace(p pattern, content string) step {
	return step{Type: "Replace", Pattern: &p, Content: &content}
}

// foldingSpecification spells [analysis.Fold] in Hugging Face's steps.
func foldingSpecification() specification {
	steps := []step{{Type: "NFKD"}, {Type: "Lowercase"}, replace(pattern{Regex: analysis.Accents}, ""), {Type: "NFC"}}
	for _, fold := range analysis.Plain {
		steps = append(steps, replace(pattern{String: fold[0]}, fold[1]))
	}
	source := specification{
		Version:      formatVersion,
		AddedTokens:  controlTokens(),
		Normalizer:   &step{Type: "Sequence", Normalizers: append(steps, replace(pattern{Regex: `[^\p{L}\p{M}\p{N}]+`}, " "))},
		PreTokenizer: &metaspace,
	}
	source.Model.UnknownID = Unknown
	return source
}

func countWords(texts iter.Seq[string], s splitter) map[string]int {
	counts := map[string]int{}
	// Each distinct field is normalised once a batch. The count is behind a
	// pointer because assigning to a key would pin the whole text it came from.
	batch := map[string]*int{}
	flush := func() {
		for field, count := range batch {
			for _, word := range s.words(field) {
				if !hasGrams(word) {
					counts[word] += *count
					continue
				}
				for gram := range analysis.Words(word) {
					counts[string(gram)] += *count
				}
			}
		}
		clear(batch)
	}
	for text := range texts {
		for field := range fields(text) {
			if count, ok := batch[field]; ok {
				*count++
			} else {
				batch[strings.Clone(field)] = new(1)
			}
		}
		if len(batch) >= cachedWords {
			flush()
		}
	}
	flush()
	return counts
}

func countCharacters(words map[string]int) map[string]int {
	counts := map[string]int{}
	for word, count := range words {
		for character := range strings.SplitSeq(word, "") {
			counts[character] += count
		}
	}
	return counts
}

func mostFrequent(counts map[string]int, limit int) []string {
	type entry struct {
		text  string
		count int
	}
	entries := make([]entry, 0, len(counts))
	for text, count := range counts {
		entries = append(entries, entry{text, count})
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(b.count-a.count, strings.Compare(a.text, b.text)) })
	texts := make([]string, min(limit, len(entries)))
	for i := range texts {
		texts[i] = entries[i].text
	}
	return texts
}
