package diagnose

import (
	"slices"
	"strings"

	"ddro/engine/analysis"
	"ddro/engine/diagnosis"
	"ddro/engine/text"
)

// A tokenizer is a model's way of reading.
type tokenizer interface {
	Input(query string) []int32 // cut to the model's limit, with EOS
	Encode(text string) []int32
	Piece(token int32) string
}

// A reading is a diagnosis.Reading with the tokens behind it.
type reading struct {
	diagnosis.Reading
	input []int32
	ends  []int // of each word in the input
}

// without gives the input with one word left out. Nothing that was cut takes its place.
func (r reading) without(word int) []int32 {
	return slices.Delete(slices.Clone(r.input), r.ends[word]-len(r.Words[word].Tokens), r.ends[word])
}

// read divides a model's input among the query's words. inCollection says whether a word was there to be learnt.
func read(t tokenizer, query string, inCollection func(word string) bool) reading {
	r := reading{input: t.Input(query)}
	r.Words = []diagnosis.Word{}
	left := r.input[:len(r.input)-1]
	fields := strings.Fields(query)
	for i, field := range fields {
		tokens := t.Encode(field)
		taken := min(len(tokens), len(left))
		if !slices.Equal(tokens[:taken], left[:taken]) { // an imported query came as tokens, which its text need not give back
			r.add(t, "", left, inCollection)
			break
		}
		if taken < len(tokens) {
			r.add(t, "", tokens[:taken], inCollection)
			if taken > 0 {
				fields[i] = spell(t, tokens[taken:])
			}
			r.Cut = strings.Join(fields[i:], " ")
			break
		}
		r.add(t, field, tokens, inCollection)
		left = left[taken:]
	}
	return r
}

// add takes the tokens of some text. They may be several words, as after a hyphen or in a script without
// spaces. Those are named by their tokens, as are all if the text is not given.
func (r *reading) add(t tokenizer, typed string, tokens []int32, inCollection func(string) bool) {
	if len(tokens) == 0 && typed == "" {
		return
	}
	words := splitWords(t, tokens)
	for _, tokens := range words {
		word := diagnosis.Word{Text: typed, Tokens: []string{}}
		if typed == "" || len(words) > 1 {
			word.Text = spell(t, tokens)
		}
		for _, token := range tokens {
			word.Tokens = append(word.Tokens, strings.TrimSpace(t.Piece(token)))
		}
		// A new pair of characters is no new word: most lie across two known ones.
		isNew := len(tokens) > 1 && !analysis.IsGram(word.Text) && !inCollection(word.Text)
		word.Unknown = isNew || slices.Contains(tokens, text.Unknown)
		end := len(tokens)
		if len(r.ends) > 0 {
			end += r.ends[len(r.ends)-1]
		}
		r.Words, r.ends = append(r.Words, word), append(r.ends, end)
	}
}

// splitWords cuts before each token that starts a word. No tokens make one empty word.
func splitWords(t tokenizer, tokens []int32) (words [][]int32) {
	start := 0
	for i, token := range tokens {
		if i > 0 && strings.HasPrefix(t.Piece(token), " ") {
			words, start = append(words, tokens[start:i]), i
		}
	}
	return append(words, tokens[start:])
}

func spell(t tokenizer, tokens []int32) string {
	var spelt strings.Builder
	for _, token := range tokens {
		spelt.WriteString(t.Piece(token))
	}
	return strings.TrimSpace(spelt.String())
}

func (l *lexicon) inCollection(word string) bool { return l.textless || l.Knows(word) }
