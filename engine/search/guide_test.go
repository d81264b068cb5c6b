package search

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"ddro/docid"
	"ddro/engine/config"
)

// drawGuide scores some documents alike, as a lexical guide does those that match no word.
func drawGuide(t *rapid.T, index *Index, model *dice) Guided {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "guide"), 0))
	guide := make([]float32, index.Table.Len())
	for doc := range guide {
		if random.IntN(3) > 0 {
			guide[doc] = float32(4 * random.NormFloat64())
		}
	}
	return Guided{model, [][]float32{guide}}
}

func prefixLogProb(index *Index, model *dice, node docid.Node) (total float64) {
	for ; node != docid.Root; node = index.Trie.Parent(node) {
		first, _ := index.Trie.Children(index.Trie.Parent(node))
		total += float64(model.roll(Visit{0, index.Trie.Parent(node)})[node-first])
	}
	return total
}

func guidedBruteForce(index *Index, g Guided, penalty float64) (docs []int, scores []float64) {
	for doc := range index.Table.Len() {
		logProb := prefixLogProb(index, g.Scorer.(*dice), index.Trie.Leaf(doc))
		docs = append(docs, doc)
		scores = append(scores, logProb/math.Pow(float64(len(index.Table.Docid(doc))), penalty)+float64(g.Guide[0][doc]))
	}
	slices.SortFunc(docs, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), b-a) })
	return docs, scores
}

func TestGuidedExactSearchAndABeamAsWideAsTheCorpusEqualBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		index, model, options := drawWorld(t)
		guided := drawGuide(t, index, model)
		docs, scores := guidedBruteForce(index, guided, options.LengthPenalty)
		for _, options.Beams = range []config.Beams{config.Exact, config.Beams(index.Table.Len())} {
			a := answer(t, index, guided, options)
			if got, want := ranked(a), head(docs, options.K); !slices.Equal(got, want) {
				t.Fatalf("%s beams: got %v, want %v", options.Beams, got, want)
			}
			for _, r := range a.Results {
				if math.Abs(r.Score-scores[r.Index]) > 1e-9 || r.Guide != float64(guided.Guide[0][r.Index]) {
					t.Fatalf("%+v should score %v", r, scores[r.Index])
				}
			}
		}
	})
}

func TestOneBeamFollowsAStrongGuidePastEveryCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		index, model, options := drawWorld(t)
		guide, favourite := make([]float32, index.Table.Len()), rapid.IntRange(0, index.Table.Len()-1).Draw(t, "favourite")
		guide[favourite], options.Beams = 1000, 1
		if got := ranked(answer(t, index, Guided{model, [][]float32{guide}}, options)); got[0] != favourite {
			t.Fatalf("got %v", got)
		}
	})
}

func TestTheBoundChangesNoGuidedResultAndTheGuideIsReadOnlyBeneathTheBeam(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		index, model, options := drawWorld(t)
		guided, unbounded := drawGuide(t, index, model), options
		unbounded.K = 1000
		s := newScores(index, guided)
		all, err := s.search(t.Context(), []int{0}, unbounded)
		if got, want := ranked(answer(t, index, guided, options)), head(ranked(all[0]), options.K); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v: %v", got, want, err)
		}
		if most := 1 + int(options.Beams)*(index.Trie.Longest(docid.Root)-1); len(s.lookedAhead) > most {
			t.Fatalf("looked beneath %d prefixes, and the beam holds %d", len(s.lookedAhead), most)
		}
	})
}

func TestTheTraceGivesBothSharesAndWhatTheGuideSaved(t *testing.T) {
	saved := 0
	rapid.Check(t, func(t *rapid.T) {
		index, model, options := drawWorld(t)
		if rapid.Bool().Draw(t, "exact") {
			options.Beams = config.Exact
		}
		options.Trace = true
		guided := drawGuide(t, index, model)
		with, without := answer(t, index, guided, options), answer(t, index, model, options)
		if !with.Trace.Guided || without.Trace.Guided {
			t.Fatal("the traces do not say which was guided")
		}
		for _, b := range with.Trace.Branches[1:] {
			best := slices.MaxFunc(b.Docs, func(x, y int32) int { return cmp.Compare(guided.Guide[0][x], guided.Guide[0][y]) })
			if b.Guide != float64(guided.Guide[0][best]) || math.Abs(b.Total-prefixLogProb(index, model, b.Node)) > 1e-9 || b.Margin < 0 {
				t.Fatalf("%+v", b)
			}
			if b.Saved && slices.ContainsFunc(b.Docs, func(doc int32) bool { return without.Rank(int(doc)) > 0 }) {
				t.Fatalf("%+v needed no saving", b)
			}
		}
		for _, r := range with.Results {
			alone := without.Trace.follow(index.Path(r.Index))
			lost := len(alone) < len(index.Path(r.Index)) || alone[len(alone)-1].Fate != Finished
			if marked := slices.ContainsFunc(with.Trace.follow(index.Path(r.Index)), func(b Branch) bool { return b.Saved }); marked != lost {
				t.Fatalf("%+v: marked %v, lost without the guide %v", r, marked, lost)
			} else if marked {
				saved++
			}
		}
	})
	if saved == 0 {
		t.Error("the guide saved nothing")
	}
}

func TestAGuidedVerdictHoldsInARealSearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		index, model, options := drawWorld(t)
		guided := drawGuide(t, index, model)
		docs, scores := guidedBruteForce(index, guided, options.LengthPenalty)
		a := answer(t, index, guided, options)
		for place, doc := range head(docs, 12) {
			e, err := Explain(t.Context(), index, guided, doc, options)
			if err != nil || (e.Verdict == Found) != (a.Rank(doc) > 0) || e.ExactRank != place+1 || math.Abs(e.Score-scores[doc]) > 1e-9 {
				t.Fatalf("rank %d, truly %d, but: %+v, %v", a.Rank(doc), place+1, e, err)
			}
			if e.Drop != nil && (e.Drop.Margin < -1e-9 || math.IsInf(e.Drop.Margin, 0)) {
				t.Fatalf("margin %v", e.Drop.Margin)
			}
		}
	})
}
