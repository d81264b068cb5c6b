package policy_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"ddro/docid"
	"ddro/engine/config"
	"ddro/engine/policy"
	"ddro/engine/search"
	"ddro/engine/t5/t5test"
	"ddro/engine/tensor"
	"ddro/engine/tensor/tensortest"
)

type fixture struct {
	Variant string
	Queries [][]int32
	Cases   []reference
}

// A reference is what transformers gives for one kind of docid, in one scoring mode.
type reference struct {
	Kind, Mode string
	Docids     [][]int32
	LogProbs   [][]float32 // [query][doc], each scored alone
	Searches   []struct {
		Beams   config.Beams
		Penalty float64
		Found   []ranking // by query
	}
}

type ranking struct {
	Docs   []int
	Scores []float32
}

type setting struct {
	policy.Policy
	index   *search.Index
	queries [][]int32
}

func newSetting(t testing.TB, f fixture, docids [][]int32, mode string, precision tensor.Type) setting {
	docs := make([]string, len(docids))
	for i := range docs {
		docs[i] = fmt.Sprint("d", i)
	}
	table, err := docid.NewTable(docs, docids)
	tensortest.Must(t, err)
	trie, err := docid.NewTrie(table)
	tensortest.Must(t, err)
	return setting{
		Policy:  policy.Policy{Model: t5test.Load(t, t5test.Dir(f.Variant), precision, false), Trie: trie, Renormalised: mode == "trie"},
		index:   &search.Index{Table: table, Trie: trie, Title: table.Doc, Piece: func(token int32) string { return fmt.Sprint(" ", token) }},
		queries: f.Queries,
	}
}

func readFixture(t testing.TB) fixture { return tensortest.JSON[fixture](t, "testdata/search.json") }

func eachCase(t *testing.T, precision tensor.Type, test func(*testing.T, setting, reference)) {
	f := readFixture(t)
	for _, c := range f.Cases {
		t.Run(c.Kind+"/"+c.Mode, func(t *testing.T) {
			tensortest.NoLeaks(t)
			test(t, newSetting(t, f, c.Docids, c.Mode, precision), c)
		})
	}
}

func (s setting) search(t testing.TB, queries [][]int32, options search.Options) []ranking {
	t.Helper()
	answers, err := s.Search(t.Context(), s.index, queries, options, nil)
	tensortest.Must(t, err)
	rankings := make([]ranking, len(answers))
	for i, answer := range answers {
		for _, result := range answer.Results {
			rankings[i].Docs, rankings[i].Scores = append(rankings[i].Docs, result.Index), append(rankings[i].Scores, float32(result.Score))
		}
	}
	return rankings
}

func (s setting) scoreAll(t *testing.T) []float32 {
	t.Helper()
	all := make([]int32, s.index.Table.Len())
	for i := range all {
		all[i] = int32(i)
	}
	return tensortest.Floats(t, func() *tensor.Tensor { return s.LogProbs(s.queries, slices.Repeat([][]int32{all}, len(s.queries))) })
}

func sameTop(t *testing.T, what string, got, want ranking, k int) {
	t.Helper()
	k = min(k, len(want.Docs))
	if !slices.Equal(got.Docs, want.Docs[:k]) {
		t.Errorf("%s: found %v, want %v", what, got.Docs, want.Docs[:k])
		return
	}
	tensortest.Near(t, what, got.Scores, want.Scores[:k], 1e-4)
}

// The TU docids have from 2 to 20 tokens, and all go in one batch.
func TestLogProbsAreAsWhenScoredAlone(t *testing.T) {
	eachCase(t, tensor.Float32, func(t *testing.T, s setting, want reference) {
		tensortest.Near(t, "log-probabilities", s.scoreAll(t), slices.Concat(want.LogProbs...), 1e-4)

		ragged := [][]int32{{1, 0}, {7}, {0, 39, 0}, {1}}
		var some []float32
		for query, docs := range ragged {
			for _, doc := range docs {
				some = append(some, want.LogProbs[query][doc])
			}
		}
		tensortest.Near(t, "ragged lists", tensortest.Floats(t, func() *tensor.Tensor { return s.LogProbs(s.queries, ragged) }), some, 1e-4)
	})
}

func TestBeamSearchMatchesGenerate(t *testing.T) {
	eachCase(t, tensor.Float32, func(t *testing.T, s setting, want reference) {
		for _, c := range want.Searches {
			for _, k := range []int{int(c.Beams), 1, 10} { // a small k lets the search prune more
				options := search.Options{Beams: c.Beams, K: k, LengthPenalty: c.Penalty}
				for query, together := range s.search(t, s.queries, options) {
					what := fmt.Sprintf("query %d, %d beams, top %d, penalty %g", query, c.Beams, k, c.Penalty)
					sameTop(t, what, together, c.Found[query], k)
					sameTop(t, what+", alone", s.search(t, s.queries[query:query+1], options)[0], c.Found[query], k)
				}
			}
		}
	})
}

func TestWideAndExactSearchEqualBruteForce(t *testing.T) {
	eachCase(t, tensor.Float32, func(t *testing.T, s setting, want reference) {
		n := len(want.Docids)
		for _, penalty := range []float64{0, 1} {
			for _, beams := range []config.Beams{config.Beams(n), config.Exact} {
				for query, got := range s.search(t, s.queries, search.Options{Beams: beams, K: n, LengthPenalty: penalty}) {
					score := func(doc int) float32 {
						return want.LogProbs[query][doc] / float32(math.Pow(float64(len(want.Docids[doc])), penalty))
					}
					var all ranking
					for doc := range n {
						all.Docs = append(all.Docs, doc)
					}
					slices.SortFunc(all.Docs, func(a, b int) int { return int(math.Copysign(1, float64(score(b)-score(a)))) })
					for _, doc := range all.Docs {
						all.Scores = append(all.Scores, score(doc))
					}
					sameTop(t, fmt.Sprintf("query %d, %v beams, penalty %g", query, beams, penalty), got, all, n)
				}
			}
		}
	})
}

func TestInt8IsNearFloat32(t *testing.T) {
	if !tensortest.Device(t).HasInt8() {
		t.Skip("int8 needs the fused kernels")
	}
	eachCase(t, tensor.Int8, nearFloat32)
}

func TestBFloat16IsNearFloat32(t *testing.T) { eachCase(t, tensor.BFloat16, nearFloat32) }

func nearFloat32(t *testing.T, s setting, want reference) {
	tensortest.Near(t, "log-probabilities", s.scoreAll(t), slices.Concat(want.LogProbs...), 0.5)
	for query, got := range s.search(t, s.queries, search.Options{Beams: 40, K: 1}) {
		tensortest.Near(t, "best score", got.Scores, []float32{slices.Max(want.LogProbs[query])}, 0.2)
	}
}
