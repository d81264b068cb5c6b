package policy_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"ddro/engine/search"
	"ddro/engine/tensor"
	"ddro/engine/tensor/tensortest"
)

func TestSearchGoesOnWhenMemoryRunsOut(t *testing.T) {
	tensortest.Mock(t)
	eachCase(t, tensor.Float32, func(t *testing.T, s setting, want reference) {
		defer tensor.LimitMock(0)
		widest, queries := want.Searches[len(want.Searches)-1], slices.Repeat(s.queries, 4)
		options := search.Options{Beams: widest.Beams, K: 10, LengthPenalty: widest.Penalty}
		tensor.LimitMock(tensortest.Needs(func() { s.search(t, queries, options) }) / 5)
		for query, got := range s.search(t, queries, options) {
			sameTop(t, "in less memory", got, widest.Found[query%len(s.queries)], 10)
		}
		tensor.LimitMock(100)
		if _, err := s.Search(t.Context(), s.index, queries, options, nil); !errors.Is(err, tensor.ErrOutOfMemory) {
			t.Errorf("with no room for one query, got %v", err)
		}
	})
}

func TestSamplesAreTheSameWhenMemoryRunsOut(t *testing.T) {
	tensortest.Mock(t)
	eachCase(t, tensor.Float32, func(t *testing.T, s setting, _ reference) {
		defer tensor.LimitMock(0)
		sample := func() [][]int {
			docs, err := s.Sample(t.Context(), s.index, slices.Repeat(s.queries, 4), 3, rand.New(rand.NewPCG(1, 2)))
			tensortest.Must(t, err)
			return docs
		}
		var want [][]int
		tensor.LimitMock(tensortest.Needs(func() { want = sample() }) / 2)
		if got := sample(); !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("drew %v, and with memory to spare %v", got, want)
		}
	})
}
