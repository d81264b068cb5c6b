package main

import (
	"math"
	"testing"

	"ddro/engine/corpus"
)

func TestTopTensMustMatchOn99QueriesIn100(t *testing.T) {
	ten, swapped := []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, []int{0, 1, 2, 3, 4, 5, 6, 7, 9, 8}
	for differing, want := range []bool{true, true, false} {
		ours, peers := make([][]int, 100), make([][]int, 100)
		for i := range ours {
			ours[i], peers[i] = ten, ten
			if i < differing {
				ours[i] = swapped
			}
		}
		if got := sameTopTens(ours, peers); got.holds != want {
			t.Errorf("with %d differing: %+v", differing, got)
		}
	}
	if sameTopTens([][]int{nil}, [][]int{nil}).holds {
		t.Error("two empty rankings agree")
	}
}

func TestLossesMustMatchAfterTheStepToo(t *testing.T) {
	if !sameLosses([]float64{0.6931, 0.5201}, []float64{0.6931, 0.52}).holds || sameLosses([]float64{0.6931, 0.53}, []float64{0.6931, 0.52}).holds {
		t.Error("the tolerance does not lie between 0.02% and 2%")
	}
}

func TestMRRIsOverTheRankedQueries(t *testing.T) {
	query := corpus.Query{Judgments: []corpus.Judgment{{Doc: 7, Grade: 1}}}
	got := mrr([]corpus.Query{query, query, query, query}, [][]int{{7, 1}, {1, 7}, {1, 2}})
	if math.Abs(got-0.5) > 1e-12 {
		t.Errorf("got %v, and (1 + ½ + 0) / 3 is 0.5", got)
	}
}
