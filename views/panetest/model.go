package panetest

import (
	"crypto/sha256"
	"fmt"
	"math"
	"strings"

	"ddro/docid"
	"ddro/engine/corpus"
	"ddro/engine/search"
)

// model favours the documents that have a query's words, and errs in a way of its own for each name.
type model struct {
	corpus      *corpus.Corpus
	trie        *docid.Trie
	name, query string
}

func overlap(query, text string) (n float64) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ' ' || r == '.' || r == ',' }) {
		if len(word) > 3 && strings.Contains(query, strings.ToLower(word)) {
			n++
		}
	}
	return n
}

func noise(parts ...any) float64 {
	return float64(sha256.Sum256(fmt.Append(nil, parts...))[0])/128 - 1
}

func (m model) Renormalised() bool { return true }

func (m model) Children(visits []search.Visit) ([][]float32, error) {
	scores := make([][]float32, len(visits))
	for i, visit := range visits {
		var masses []float64
		sum := 0.0
		for child, end := m.trie.Children(visit.Node); child < end; child++ {
			mass := 0.0
			for _, doc := range m.trie.Docs(child) {
				mass += math.Exp(1.5 * overlap(m.query, m.corpus.Document(int(doc)).Text))
			}
			mass *= math.Exp(1.5*noise(m.query, child) + 0.8*noise(m.name, m.query, child))
			masses, sum = append(masses, mass), sum+mass
		}
		for _, mass := range masses {
			scores[i] = append(scores[i], float32(math.Log(mass/sum)))
		}
	}
	return scores, nil
}
