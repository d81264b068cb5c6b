package train_test

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"ddro/engine/run"
	"ddro/engine/tensor/tensortest"
	"ddro/engine/train"
)

func TestFilterKeepsThePairsInDoubt(t *testing.T) {
	lists := []train.List{
		{Docs: []int32{1, 2, 3, 4}, Grades: []int{1, 0, 0, 0}, Reference: []float32{-1, -2.5, -3, -0.5}},
		{Docs: []int32{1, 2}, Grades: []int{1, 0}, Reference: []float32{-1, -9}},
		{Docs: []int32{1, 2, 3, 4}, Grades: []int{2, 1, 0, 0}, Reference: []float32{0, -5, -6, -20}},
		{Docs: []int32{1, 2}, Grades: []int{1, 1}, Reference: []float32{-1, -1}},
	}
	want := []train.List{
		{Docs: []int32{1, 2, 4}, Grades: []int{1, 0, 0}, Reference: []float32{-1, -2.5, -0.5}},
		{Docs: []int32{1, 2, 3}, Grades: []int{2, 1, 0}, Reference: []float32{0, -5, -6}},
	}
	if got := train.Filter(lists, 2); !reflect.DeepEqual(got, want) {
		t.Errorf("2 nats keep %v", got)
	}
	if got := train.Filter(lists, 0); !reflect.DeepEqual(got, lists[:3]) || train.Pairs(got) != 3+1+5 {
		t.Errorf("no filter keeps %v, with %d pairs", got, train.Pairs(got))
	}
}

// The second policy has kept the order and the odds within the list, and let most of its probability go.
func TestDriftIsKLWithTheRestAsOneOutcome(t *testing.T) {
	logs := func(a, b float64) []float32 { return []float32{float32(math.Log(a)), float32(math.Log(b))} }
	lists := []train.List{{Reference: logs(0.5, 0.3)}}
	for want, now := range map[float64][]float32{
		0.5*math.Log(0.5/0.7) + 0.3*math.Log(0.3/0.1): logs(0.7, 0.1),
		0.8*math.Log(10) + 0.2*math.Log(0.2/0.92):     logs(0.05, 0.03),
	} {
		if got := train.Drift(lists, [][]float32{now}); math.Abs(got-want) > 1e-6 {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestScoreInSeveralBatches(t *testing.T) {
	f := readFixture(t)
	p := f.policy(t, "trie")
	few, err := train.Score(t.Context(), p, f.Lists, nil)
	tensortest.Must(t, err)
	var done []int
	many, err := train.Score(t.Context(), p, slices.Repeat(f.Lists, 200), func(n int) { done = append(done, n) })
	tensortest.Must(t, err)
	tensortest.Near(t, "scores", slices.Concat(many...), slices.Repeat(slices.Concat(few...), 200), 1e-4)
	if len(done) < 2 || slices.Max(done) != 800 {
		t.Errorf("progress was %v", done)
	}
}

func TestCurvesAverageOverPairs(t *testing.T) {
	f := readFixture(t)
	f.Lists = []train.List{{Docs: []int32{0, 1, 2}, Grades: []int{1, 0, 0}, Reference: []float32{-4, -1, -6}}}
	got := f.preference("pairwise", 0, 1).Batch(0).Describe([]float32{-3, -2, -6})
	for name, want := range map[string]float64{
		run.RelevantLogProb: -3, run.NegativeLogProb: -4, run.RelevantReward: 0.4, run.NegativeReward: -0.2,
		run.Margin: 0.6, run.RewardAccuracy: 1, run.RankingAccuracy: 0.5,
	} {
		if math.Abs(got[name]-want) > 1e-6 {
			t.Errorf("%s is %v, want %v", name, got[name], want)
		}
	}
}

func TestAPolicyAtItsReferenceHasALossOfLog2(t *testing.T) {
	f := readFixture(t)
	o := train.Optimiser{Policy: f.policy(t, "trie")}
	defer o.Close()
	scores, err := train.Score(t.Context(), o.Policy, f.Lists, nil)
	tensortest.Must(t, err)
	for i := range f.Lists {
		f.Lists[i].Reference = scores[i]
	}
	values, err := o.Step(1, f.preference("pairwise", 0, 1).Batch(0))
	tensortest.Must(t, err)
	tensortest.Near(t, "loss and margin", []float32{float32(values[run.Loss]), float32(values[run.Margin])}, []float32{math.Ln2, 0}, 1e-5)
}

func TestMemorised(t *testing.T) {
	if train.Memorised(0.99, 0.8) == "" || train.Memorised(0.99, 0.98) != "" || train.Memorised(0.8, 0.5) != "" {
		t.Error("only training queries that are near perfect, and well above dev, are memorised")
	}
}
