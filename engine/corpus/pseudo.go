package corpus

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"ddro/engine/analysis"
)

const (
	minSpan, maxSpan = 8, 24
	// Dev and test each get a pseudo-query a document, within these bounds.
	minPseudoQueries, maxPseudoQueries = 100, 1000
	pseudoSeed                         = 0x70736575646f
)

// SampleSpan draws a pseudo-query: from a span of 8 to 24 words, or all the words if they
// are fewer, it keeps each with probability ½. The result is empty only if words is.
func SampleSpan[T any](words []T, random *rand.Rand) []T {
	if len(words) == 0 {
		return nil
	}
	length := min(minSpan+random.IntN(maxSpan-minSpan+1), len(words))
	start := random.IntN(len(words) - length + 1)
	kept := make([]T, 0, length)
	for len(kept) == 0 {
		coins := random.Uint32()
		for i, word := range words[start : start+length] {
			if coins>>i&1 == 1 {
				kept = append(kept, word)
			}
		}
	}
	return kept
}

func (c *Corpus) sampleText(text string, random *rand.Rand) string {
	if c.source.WholePhrases {
		return strings.Join(SampleSpan(strings.Fields(text), random), " ")
	}
	return analysis.Join(SampleSpan(analysis.Fields(text), random))
}

// IsPseudo reports whether a split was sampled from the text, for want of real queries.
func (c *Corpus) IsPseudo(split string) bool { return c.splits[split].Origin == sampledFromText }

// samplePseudoQueries fills dev, test or both. It draws for the two by turns, from documents in a shuffled order.
func (c *Corpus) samplePseudoQueries(wanted ...string) {
	random := rand.New(rand.NewPCG(pseudoSeed, pseudoSeed))
	order := random.Perm(c.Len())
	size := min(max(c.Len(), minPseudoQueries), maxPseudoQueries)
	names := [2]string{Dev, Test}
	var queries [2][]Query
	next := [2]int{0, len(order) / 2}
	seen := map[string]bool{"": true}
	// The number of tries is bounded because a few short texts have only so many spans.
	for try, made := 0, 0; made < 2*size && try < 2*c.Len()+8*size; try++ {
		turn := made % 2
		doc := order[next[turn]%len(order)]
		next[turn]++
		document := c.Document(doc)
		query := Query{
			ID:        fmt.Sprintf("pseudo-%s-%d", names[turn], made/2+1),
			Text:      c.sampleText(cmp.Or(document.Text, document.Title), random),
			Judgments: []Judgment{{doc, 1}},
		}
		if text := fold(query.Text); !seen[text] {
			seen[text] = true
			queries[turn] = append(queries[turn], query)
			made++
		}
	}
	if c.splits == nil {
		c.splits = map[string]split{}
	}
	for turn, name := range names {
		if slices.Contains(wanted, name) {
			c.splits[name] = split{Origin: sampledFromText, Queries: queries[turn]}
		}
	}
	c.summary.Report.Pseudo = len(wanted) == len(names)
}
