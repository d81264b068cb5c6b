package train

import (
	"math/rand/v2"
	"slices"
	"sort"

	"ddro/docid"
	"ddro/engine/text"
)

// An Example asks the model for a document's docid. Its input has no EOS yet.
type Example struct {
	Input []int32
	Doc   int32
}

// A Source is numbered examples of one kind, made on demand so that the corpus can stay on disk.
type Source struct {
	Name    string
	Len     int
	Limit   int // the longest input, EOS included
	Example func(i int, random *rand.Rand) Example
}

// Documents is the corpus as tokens. Its slices are not to be changed.
type Documents interface {
	Len() int
	Text(doc int) (tokens []int32, title int) // the title's tokens, then the body's
	Terms(doc int) []int32                    // its top tf-idf words
}

// Fixed serves examples that already exist, such as real queries.
func Fixed(name string, examples []Example, limit int) Source {
	return Source{name, len(examples), limit, func(i int, _ *rand.Rand) Example { return examples[i] }}
}

// Passages cuts each document into at most `most` passages, each led by its title.
func Passages(docs Documents, most, limit int) Source {
	split := func(doc int) (title, body []int32, room int) {
		tokens, titled := docs.Text(doc)
		title = tokens[:min(titled, limit/2)]
		return title, tokens[titled:], limit - 1 - len(title)
	}
	starts := make([]int, docs.Len()+1)
	for doc := range docs.Len() {
		_, body, room := split(doc)
		starts[doc+1] = starts[doc] + min(most, max(1, ceilDiv(len(body), room)))
	}
	return Source{"passage", starts[docs.Len()], limit, func(i int, _ *rand.Rand) Example {
		doc := sort.SearchInts(starts, i+1) - 1
		title, body, room := split(doc)
		body = body[(i-starts[doc])*room:]
		return Example{slices.Concat(title, body[:min(room, len(body))]), int32(doc)}
	}}
}

// Terms presents each document by its top tf-idf words.
func Terms(docs Documents, limit int) Source {
	return Source{"terms", docs.Len(), limit, func(doc int, _ *rand.Rand) Example { return Example{docs.Terms(doc), int32(doc)} }}
}

// Docids presents each document by its own docid.
func Docids(table *docid.Table, limit int) Source {
	return Source{"docid", table.Len(), limit, func(doc int, _ *rand.Rand) Example {
		input := table.Docid(doc)
		if last := len(input) - 1; input[last] == text.EOS {
			input = input[:last]
		}
		return Example{input, int32(doc)}
	}}
}

// Spans samples a fresh pseudo-query whenever it is asked: a span of 8–24 words, each kept with
// probability ½. A span may hang over either end, so that the first and last words are as likely
// as any. startsWord is indexed by token.
func Spans(docs Documents, perDocument, limit int, startsWord []bool) Source {
	return Source{"pseudo-query", docs.Len() * perDocument, limit, func(i int, random *rand.Rand) Example {
		doc := i / perDocument
		tokens, _ := docs.Text(doc)
		var input []int32
		for len(input) == 0 && len(tokens) > 0 {
			words := 8 + random.IntN(17)
			at := random.IntN(len(tokens)+words-1) - (words - 1)
			words, at = words+min(at, 0), max(at, 0)
			for at > 0 && !startsWord[tokens[at]] {
				at--
			}
			for ; words > 0 && at < len(tokens); words-- {
				end := at + 1
				for end < len(tokens) && !startsWord[tokens[end]] {
					end++
				}
				if random.IntN(2) == 0 {
					input = append(input, tokens[at:end]...)
				}
				at = end
			}
		}
		return Example{input, int32(doc)}
	}}
}

// TruncateWithEOS cuts an input to the limit, and ends it with EOS.
func TruncateWithEOS(input []int32, limit int) []int32 {
	return slices.Concat(input[:min(len(input), limit-1)], []int32{text.EOS})
}

// Mask drops a share of some tokens or words at random, but never all of them.
func Mask[T any](input []T, share float64, random *rand.Rand) []T {
	if share == 0 {
		return input
	}
	kept := slices.DeleteFunc(slices.Clone(input), func(T) bool { return random.Float64() < share })
	if len(kept) == 0 {
		return input
	}
	return kept
}
