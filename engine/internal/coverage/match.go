package coverage

import (
	"cmp"
	"math"
	"slices"
)

const (
	// enough of a query's weight in one document settles that it is answered, however light the query is.
	enough = 0.8
	// byChance is the share of a query's weight that some document scores even if none is on its subject.
	byChance = 0.35
	// Each content word is let off this share of a rare word's weight, since an answer to a long query lacks more of it.
	allowance = 0.05
)

// A Match is two measures of how well the closest document answers a query. Each is +∞ where a document
// holds enough of the words that it concerns, and −∞ where no content word is known.
type Match struct {
	// Surplus is the best score, less what chance gives. It is low for a query on another subject.
	Surplus float64
	// Held is the most that one document holds of the known words' weight. It is low for a short query
	// whose words stand only apart, as "capital" and "france" may. A query with an unknown word is left to Surplus.
	Held float64

	Unknown []string // words that no document holds
	Missing []string // other words that the closest document lacks, the weightiest first
}

// Match finds the document that holds the greatest weight of a query.
func (x *Index) Match(query string) (m Match) {
	words := x.words(query)
	slices.SortStableFunc(words, func(a, b word) int { return cmp.Compare(x.weight(b), x.weight(a)) })
	held, scores := x.weigh(words)
	m.Held = slices.Max(held)
	closest := slices.Index(held, m.Held)
	// Function words are named, and count as known, only in a query that has no others.
	hasContent := slices.ContainsFunc(words, word.isContent)
	whole, known, content := 0.0, 0.0, 0
	for _, w := range words {
		whole += x.weight(w)
		if w.holders() > 0 {
			known += x.weight(w)
		}
		if w.isFunction && hasContent {
			continue
		}
		content++
		if w.holders() == 0 {
			m.Unknown = append(m.Unknown, w.text)
			continue
		}
		if !w.inText.has(closest) && !w.Answers.has(closest) {
			m.Missing = append(m.Missing, w.text)
		}
	}
	m.Surplus = slices.Max(scores) - byChance*whole + allowance*float64(content)*x.rare()
	switch {
	case len(m.Unknown) == content:
		m.Surplus, m.Held = math.Inf(-1), math.Inf(-1)
	case m.Held >= enough*whole:
		m.Surplus, m.Held = math.Inf(1), math.Inf(1)
	case len(m.Unknown) > 0 || m.Held >= enough*known:
		m.Held = math.Inf(1)
	}
	return m
}
