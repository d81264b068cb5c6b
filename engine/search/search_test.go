package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"ddro/docid"
	"ddro/engine/config"
)

const eos = 1

// A dice scorer gives each (query, node) seeded random log-probabilities.
type dice struct {
	trie         *docid.Trie
	seed         uint64
	renormalised bool
	asked        map[Visit]int
}

func (d *dice) Renormalised() bool { return d.renormalised }

func (d *dice) roll(visit Visit) []float32 {
	random := rand.New(rand.NewPCG(d.seed, uint64(visit.Query)<<32|uint64(visit.Node)))
	first, end := d.trie.Children(visit.Node)
	weights, sum := make([]float64, end-first), 0.0
	for i := range weights {
		weights[i] = math.Exp(2 * random.NormFloat64())
		sum += weights[i]
	}
	if !d.renormalised {
		sum *= 1 + 3*random.Float64()
	}
	logProbs := make([]float32, len(weights))
	for i, weight := range weights {
		logProbs[i] = float32(math.Log(weight / sum))
	}
	return logProbs
}

func (d *dice) Children(visits []Visit) ([][]float32, error) {
	out := make([][]float32, len(visits))
	for i, visit := range visits {
		out[i] = d.roll(visit)
		d.asked[visit]++
	}
	return out, nil
}

type fataler interface{ Fatal(...any) }

func newIndex(t fataler, docids [][]int32) *Index {
	docs := make([]string, len(docids))
	for i := range docs {
		docs[i] = fmt.Sprintf("d%03d", i)
	}
	table, err := docid.NewTable(docs, docids)
	if err != nil {
		t.Fatal(err)
	}
	trie, err := docid.NewTrie(table)
	if err != nil {
		t.Fatal(err)
	}
	return &Index{Table: table, Trie: trie, Title: table.Doc, Piece: func(token int32) string { return fmt.Sprint(" ", token) }}
}

func drawWorld(t *rapid.T) (*Index, *dice, Options) {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "docids"), 0))
	docids := make([][]int32, 2+random.IntN(70))
	length := rapid.SampledFrom([]int{0, 0, 4}).Draw(t, "one length")
	for i := range docids {
		for range cmp.Or(length, 1+random.IntN(5)) {
			docids[i] = append(docids[i], 2+random.Int32N(4))
		}
		docids[i] = append(docids[i], eos)
	}
	index := newIndex(t, docids)
	scorer := &dice{index.Trie, rapid.Uint64().Draw(t, "seed"), rapid.Bool().Draw(t, "renormalised"), map[Visit]int{}}
	return index, scorer, Options{
		Beams:         config.Beams(rapid.IntRange(1, 16).Draw(t, "beams")),
		K:             rapid.IntRange(1, 8).Draw(t, "k"),
		LengthPenalty: rapid.SampledFrom([]float64{0, 0, 1}).Draw(t, "penalty"),
	}
}

func bruteForce(index *Index, scorer *dice, penalty float64) []int {
	scores, docs := make([]float64, index.Table.Len()), make([]int, index.Table.Len())
	for doc := range docs {
		docs[doc] = doc
		for _, node := range index.Path(doc) {
			parent := index.Trie.Parent(node)
			first, _ := index.Trie.Children(parent)
			scores[doc] += float64(scorer.roll(Visit{0, parent})[node-first])
		}
		scores[doc] /= math.Pow(float64(len(index.Table.Docid(doc))), penalty)
	}
	slices.SortFunc(docs, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), b-a) })
	return docs
}

func answer(t fataler, index *Index, scorer Scorer, options Options) Answer {
	answers, err := Search(context.Background(), index, scorer, 1, options)
	if err != nil {
		t.Fatal(err)
	}
	return answers[0]
}

func ranked(a Answer) []int {
	var docs []int
	for _, r := range a.Results {
		docs = append(docs, r.Index)
	}
	return docs
}

func head(docs []int, k int) []int { return docs[:min(k, len(docs))] }

func TestExactSearchAndABeamAsWideAsTheCorpusEqualBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		index, scorer, options := drawWorld(t)
		want := head(bruteForce(index, scorer, options.LengthPenalty), options.K)
		for _, options.Beams = range []config.Beams{config.Exact, config.Beams(index.Table.Len())} {
			if got := ranked(answer(t, index, scorer, options)); !slices.Equal(got, want) {
				t.Fatalf("%s beams: got %v, want %v", options.Beams, got, want)
			}
		}
	})
}

func TestTheBoundChangesNoResultAndNoVisitIsScoredTwice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		index, scorer, options := drawWorld(t)
		got := ranked(answer(t, index, scorer, options))
		for visit, times := range scorer.asked {
			if times > 1 || scorer.renormalised && index.children(visit.Node) == 1 {
				t.Fatalf("%v, with %d children, was scored %d times", visit, index.children(visit.Node), times)
			}
		}
		unbounded := options
		unbounded.K = 1000
		if want := head(ranked(answer(t, index, scorer, unbounded)), options.K); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestTheTraceAccountsForEveryCandidate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		index, scorer, options := drawWorld(t)
		if rapid.Bool().Draw(t, "exact") {
			options.Beams = config.Exact
		}
		options.Trace = true
		a := answer(t, index, scorer, options)
		kept := map[int]int{}
		for _, b := range a.Trace.Branches {
			want := 0
			if b.Fate == Kept {
				want = index.children(b.Node)
				kept[b.Step]++
			}
			if got := len(b.Children) + b.Hidden; got != want || b.Margin < 0 {
				t.Fatalf("%+v accounts for %d children of %d", b, got, want)
			}
			if options.Beams != config.Exact && kept[b.Step] > int(options.Beams) {
				t.Fatalf("step %d kept more than the width", b.Step)
			}
			if b.Fate == Bounded && options.LengthPenalty == 0 && b.Total >= a.Results[len(a.Results)-1].Score {
				t.Fatalf("%+v was cut by bound, but could have reached the results", b)
			}
		}
		for _, r := range a.Results {
			path := index.Path(r.Index)
			if branches := a.Trace.follow(path); len(branches) != len(path) || branches[len(path)-1].Total != r.LogProb {
				t.Fatalf("%+v is not in the trace", r)
			}
		}
	})
}

// checkVerdict holds one explanation to real searches and to brute force.
func checkVerdict(t *rapid.T, index *Index, scorer *dice, doc int, options Options) Verdict {
	e, err := Explain(context.Background(), index, scorer, doc, options)
	if err != nil {
		t.Fatal(err)
	}
	with := func(beams config.Beams, k int) int {
		return answer(t, index, scorer, Options{Beams: beams, K: k, LengthPenalty: options.LengthPenalty}).Rank(doc)
	}
	rank, k := with(options.Beams, options.K), options.K
	truth := 1 + slices.Index(bruteForce(index, scorer, options.LengthPenalty), doc)
	holds := map[Verdict]func() bool{
		Found:         func() bool { return rank == e.Rank },
		LostToBeam:    func() bool { return e.KeptAt > options.Beams && e.KeptRank > 0 && with(e.KeptAt, k) == e.KeptRank },
		BelowCut:      func() bool { return e.Rank > k && with(options.Beams, e.Rank) == e.Rank },
		Outranked:     func() bool { return truth > k && with(options.Beams, 1000) == 0 },
		LengthPenalty: func() bool { return truth > k && slices.Index(bruteForce(index, scorer, 0), doc) < k },
		SharedDocid: func() bool {
			return truth > k && slices.ContainsFunc(index.Table.Collisions(), func(g []int) bool { return slices.Contains(g, doc) })
		},
	}
	if (e.Verdict == Found) != (rank > 0) || e.ExactRank != truth || !holds[e.Verdict]() {
		t.Fatalf("rank %d, truly %d, but: %+v", rank, truth, e)
	}
	if e.Drop != nil && (e.Drop.Margin < 0 || math.IsInf(e.Drop.Margin, 0)) {
		t.Fatalf("margin %v", e.Drop.Margin)
	}
	return e.Verdict
}

func TestEveryVerdictHoldsInARealSearch(t *testing.T) {
	seen := map[Verdict]bool{}
	rapid.Check(t, func(t *rapid.T) {
		index, scorer, options := drawWorld(t)
		for _, doc := range head(bruteForce(index, scorer, 0), 14) {
			seen[checkVerdict(t, index, scorer, doc, options)] = true
		}
	})
	if len(seen) != 6 {
		t.Errorf("only these verdicts came up: %v", seen)
	}
}

func TestMoreBeamsThanDocuments(t *testing.T) {
	index := newIndex(t, [][]int32{{5, eos}, {6, 7, eos}})
	a := answer(t, index, &dice{index.Trie, 1, true, map[Visit]int{}}, Options{Beams: 5, K: 5})
	if len(a.Results) != 2 || a.Results[0].Doc == a.Results[1].Doc {
		t.Fatalf("got %+v", a.Results)
	}
	if sum := math.Exp(a.Results[0].Score) + math.Exp(a.Results[1].Score); math.Abs(sum-1) > 1e-6 {
		t.Errorf("probabilities sum to %v", sum)
	}
}

func TestASearchCanBeCancelled(t *testing.T) {
	index := newIndex(t, [][]int32{{5, eos}, {6, 7, eos}})
	ctx, cancel := context.WithCancel(context.Background())
	options := Options{Beams: config.Exact, K: 2, Progress: func(int) { cancel() }}
	if _, err := Search(ctx, index, &dice{index.Trie, 1, true, map[Visit]int{}}, 1, options); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
}

func TestNthGreatestAgreesWithSorting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.SampledFrom([]float32{-9, -4, -2, -1, -0.5, 0}), 2, 40).Draw(t, "values")
		n := rapid.IntRange(1, len(values)-1).Draw(t, "n")
		if got, want := nthGreatest(values, n), slices.Sorted(slices.Values(values))[len(values)-n]; got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
