package search

import (
	"math"
	"math/rand/v2"
	"testing"
)

// Without replacement, a is drawn and then b with the probability p(a) · p(b) / (1 − p(a)).
func TestSamplesFollowTheProbabilities(t *testing.T) {
	const draws = 5000
	index := newIndex(t, [][]int32{{5, 6, eos}, {5, 7, eos}, {5, eos}, {8, eos}, {9, 9, 9, eos}})
	scorer := &dice{trie: index.Trie, seed: 4, renormalised: true, asked: map[Visit]int{}}
	var p []float64
	for doc := range index.Table.Len() {
		tokens, err := Tokens(t.Context(), index, scorer, doc)
		if err != nil {
			t.Fatal(err)
		}
		p = append(p, math.Exp(tokens[len(tokens)-1].Total))
	}
	shares, random := map[[2]int]float64{}, rand.New(rand.NewPCG(1, 2))
	for range draws {
		docs, err := Sample(t.Context(), index, scorer, 1, 2, random)
		if err != nil || len(docs[0]) != 2 || docs[0][0] == docs[0][1] {
			t.Fatal(docs, err)
		}
		shares[[2]int(docs[0])] += 1.0 / draws
	}
	for a := range p {
		for b := range p {
			if want := p[a] * p[b] / (1 - p[a]); a != b && math.Abs(shares[[2]int{a, b}]-want) > 0.02 {
				t.Errorf("%d then %d: a share of %.3f, want %.3f", a, b, shares[[2]int{a, b}], want)
			}
		}
	}
}
