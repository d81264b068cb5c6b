package main

import (
	"math"
	"slices"
	"testing"

	"ddro/engine/corpus"
)

// ten is a ranking whose last two documents nearly tie.
func ten() (ranking []hit) {
	for doc := range topK {
		ranking = append(ranking, hit{doc, -float64(doc)})
	}
	ranking[9].Score = ranking[8].Score - 0.0003
	return ranking
}

func TestRankingsAgreeByTheirScores(t *testing.T) {
	for name, c := range map[string]struct {
		change func(r []hit)
		holds  bool
	}{
		"a near tie swapped":         {func(r []hit) { r[8].Doc, r[9].Doc = 9, 8 }, true},
		"another last, just as good": {func(r []hit) { r[9].Doc = 77 }, true},
		"a clear order swapped":      {func(r []hit) { r[0].Doc, r[1].Doc = 1, 0 }, false},
		"a score out by 0.01":        {func(r []hit) { r[3].Score += 0.01 }, false},
		"another first":              {func(r []hit) { r[0].Doc = 77 }, false},
		"another last, much worse":   {func(r []hit) { r[9] = hit{77, -20} }, false},
	} {
		var a scoreAgreement
		changed := ten()
		c.change(changed)
		if a.compare([][]hit{ten()}, [][]hit{changed}); a.holds() != c.holds {
			t.Errorf("%s: %v", name, &a)
		}
	}
	var a scoreAgreement
	if a.compare([][]hit{nil}, [][]hit{nil}); a.holds() {
		t.Error("two empty rankings agree")
	}
}

func TestOneQueryInTwentyMayFindOtherDocuments(t *testing.T) {
	other := ten()
	other[9] = hit{77, -20}
	for diverging, want := range []bool{true, true, false} {
		var a scoreAgreement
		same := slices.Repeat([][]hit{ten()}, 20)
		if a.compare(same, append(slices.Repeat([][]hit{other}, diverging), same[diverging:]...)); a.holds() != want {
			t.Errorf("with %d diverging: %v", diverging, &a)
		}
	}
}

func TestOurScoreMustBeNearThatInFP64(t *testing.T) {
	var a scoreAgreement
	a.compare([][]hit{ten()}, [][]hit{ten()})
	for off, want := range map[float64]bool{1e-4: true, 1e-2: false} {
		if a.exact = new(a.worst.ours + off); a.holds() != want {
			t.Errorf("%g from it: %v", off, &a)
		}
	}
}

func TestLossesMustMatchAfterTheStepToo(t *testing.T) {
	peers := []float64{0.6931, 0.52}
	if !(lossAgreement{[]float64{0.6931, 0.5201}, peers}).holds() || (lossAgreement{[]float64{0.6931, 0.53}, peers}).holds() {
		t.Error("the tolerance does not lie between 0.02% and 2%")
	}
}

func TestMRRIsOverTheRankedQueries(t *testing.T) {
	query := corpus.Query{Judgments: []corpus.Judgment{{Doc: 7, Grade: 1}}}
	got := mrr([]corpus.Query{query, query, query, query}, [][]hit{{{Doc: 7}, {Doc: 1}}, {{Doc: 1}, {Doc: 7}}, {{Doc: 1}, {Doc: 2}}})
	if math.Abs(got-0.5) > 1e-12 {
		t.Errorf("got %v, and (1 + ½ + 0) / 3 is 0.5", got)
	}
}
