package policy_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"ddro/docid"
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

func TestTheTransfersOfADecodingStep(t *testing.T) {
	tensortest.Mock(t)
	eachCase(t, tensor.Float32, func(t *testing.T, s setting, _ reference) {
		scorer := s.Scorer(s.queries)
		defer scorer.Close()
		step := func(visits []search.Visit) (transfers tensor.Counts, children int) {
			transfers = tensortest.Transfers(func() {
				logProbs, err := scorer.Children(visits)
				tensortest.Must(t, err)
				children = len(slices.Concat(logProbs...))
			})
			return transfers, children
		}
		var roots, beams []search.Visit
		for query := range s.queries {
			roots = append(roots, search.Visit{Query: query, Node: docid.Root})
			for node, end := s.Trie.Children(docid.Root); node < end; node++ {
				beams = append(beams, search.Visit{Query: query, Node: node})
			}
		}
		step(roots)
		uploads := 5 // the tokens, two patterns, the states to read and the log-probabilities to pick
		if s.Renormalised {
			uploads += 2 // the allowed tokens, and each row's mask
		}
		if got, children := step(beams); got.Reads != 1 || got.ReadBytes != 4*children || got.Uploads != uploads {
			t.Errorf("%+v; want 1 read of %d scores, and %d uploads", got, children, uploads)
		}
	})
}
