package policy_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"ddro/engine/config"
	"ddro/engine/policy"
	"ddro/engine/search"
	"ddro/engine/tensor"
	"ddro/engine/tensor/tensortest"
)

func TestFewerDocumentsThanBeams(t *testing.T) {
	f := readFixture(t)
	for name, docids := range map[string][][]int32{
		"one document":   {{5, 6, 1}},
		"two documents":  {{5, 1}, {7, 8, 1}},
		"a shared docid": {{5, 1}, {5, 1}, {6, 1}},
		"one docid":      {{5, 1}, {5, 1}},
	} {
		for _, mode := range []string{"vocabulary", "trie"} {
			t.Run(name+"/"+mode, func(t *testing.T) {
				s := newSetting(t, f, docids, mode, tensor.Float32)
				scores := s.scoreAll(t)
				for _, beams := range []config.Beams{5, config.Exact} {
					got := s.search(t, s.queries, search.Options{Beams: beams, K: 5})[0]
					if docs := slices.Sorted(slices.Values(got.Docs)); !slices.Equal(docs, []int{0, 1, 2}[:len(docids)]) {
						t.Fatalf("found %v, want each document once", got.Docs)
					}
					for rank, doc := range got.Docs {
						tensortest.Near(t, "score", got.Scores[rank:rank+1], scores[doc:doc+1], 1e-4)
					}
					if slices.Min(got.Scores) < -100 {
						t.Errorf("a filler's score among %v", got.Scores)
					}
				}
			})
		}
	}
}

func TestTrieScoresAreADistribution(t *testing.T) {
	f := readFixture(t)
	for _, c := range f.Cases {
		for scores := range slices.Chunk(newSetting(t, f, c.Docids, "trie", tensor.Float32).scoreAll(t), len(c.Docids)) {
			total := 0.0
			for _, score := range scores {
				total += math.Exp(float64(score))
			}
			tensortest.Near(t, c.Kind+" total", []float32{float32(total)}, []float32{1}, 1e-5)
		}
	}
}

// So many queries take several batches, and several blocks of logits.
func TestManyQueriesAreAnsweredInOrder(t *testing.T) {
	eachCase(t, tensor.Float32, func(t *testing.T, s setting, want reference) {
		widest := want.Searches[len(want.Searches)-1]
		for query, got := range s.search(t, slices.Repeat(s.queries, 16), search.Options{Beams: widest.Beams, K: 10, LengthPenalty: widest.Penalty}) {
			sameTop(t, "a repeated query", got, widest.Found[query%len(s.queries)], 10)
		}
	})
}

func TestScorerNeedsNoAncestorsAndReadsBackOnce(t *testing.T) {
	eachCase(t, tensor.Float32, func(t *testing.T, s setting, want reference) {
		scorer := s.Scorer(s.queries)
		defer scorer.Close()
		const query, doc = 2, 1
		total := float32(0)
		for _, node := range slices.Backward(s.index.Path(doc)) {
			parent, reads := s.Trie.Parent(node), tensor.Count().Reads
			children, err := scorer.Children([]search.Visit{{Query: query, Node: parent}})
			tensortest.Must(t, err)
			reads = tensor.Count().Reads - reads
			if reads > 1 {
				t.Errorf("one step read back to the host %d times", reads)
			}
			first, _ := s.Trie.Children(parent)
			total += children[0][node-first]
		}
		tensortest.Near(t, "total", []float32{total}, want.LogProbs[query][doc:doc+1], 1e-4)
	})
}

func TestFailedSearchesLeakNothing(t *testing.T) {
	eachCase(t, tensor.Float32, func(t *testing.T, s setting, _ reference) {
		options := search.Options{Beams: 5, K: 5}
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := s.Search(ctx, s.index, s.queries, options, nil); !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled search gives %v", err)
		}
		tensortest.Must(t, tensor.Run(func() error {
			for _, weight := range s.Model.Parameters {
				weight.Assign(weight.Scale(math.NaN()))
			}
			return nil
		}))
		if _, err := s.Search(t.Context(), s.index, s.queries, options, nil); !errors.Is(err, policy.ErrNotFinite) {
			t.Errorf("a diverged model gives %v", err)
		}
	})
}
