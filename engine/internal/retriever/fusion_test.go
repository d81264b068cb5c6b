package retriever

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/workdir"
	"ddro/eval"
)

func TestBestIsTheStartOfAFullSort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scores := rapid.SliceOf(rapid.SampledFrom([]float64{-1, 0, 0.5, 2, 3})).Draw(t, "scores")
		depth := rapid.SampledFrom([]int{1, 2, 3, 10, math.MaxInt}).Draw(t, "depth")
		id := func(i int) string { return fmt.Sprint(i) }
		var want []eval.Hit
		for i, score := range scores {
			want = append(want, eval.Hit{Doc: id(i), Score: score})
		}
		slices.SortFunc(want, func(a, b eval.Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.Doc, a.Doc)) })
		if got := best(scores, id, depth); !slices.Equal(got, want[:min(depth, len(want))]) {
			t.Fatalf("got %v of %v", got, want)
		}
	})
}

// fuse adds up run files over the documents a, b and c. Document a answers the dev queries 1 and 2, and c the test query 3.
func fuse(t *testing.T, files ...eval.Run) (fusion, []corpus.Query) {
	judged := func(id string, doc int) corpus.Query {
		return corpus.Query{ID: id, Text: "query " + id, Judgments: []corpus.Judgment{{Doc: doc, Grade: 1}}}
	}
	queries := []corpus.Query{judged("1", 0), judged("2", 0), judged("3", 2)}
	c, err := corpus.New([]corpus.Document{{ID: "a", Text: "a"}, {ID: "b", Text: "b"}, {ID: "c", Text: "c"}},
		map[string][]corpus.Query{corpus.Dev: queries[:2], corpus.Test: queries[2:]})
	if err != nil {
		t.Fatal(err)
	}
	f := fusion{Sources: Sources{Dir: workdir.Dir(t.TempDir()), Corpus: c}}
	for i, file := range files {
		name := fmt.Sprint("file", i)
		f.summed = append(f.summed, part{name, &runFile{name: name, key: name, corpus: c, rankings: file}})
	}
	return f, queries
}

// hits reads "a 3 b 1".
func hits(text string) (ranking []eval.Hit) {
	for pair := range slices.Chunk(strings.Fields(text), 2) {
		hit := eval.Hit{Doc: pair[0]}
		_, _ = fmt.Sscan(pair[1], &hit.Score)
		ranking = append(ranking, hit)
	}
	return ranking
}

func TestWeightsAreChosenOnDevAndShown(t *testing.T) {
	// Each file is wrong on one dev query, and both are right together only if 0.01 < w < 0.02. On test,
	// w would have to be over 0.05.
	f, queries := fuse(t,
		eval.Run{"1": hits("a 2 b 0"), "2": hits("b 1 a 0"), "3": hits("b 9 stranger 8 a 4")},
		eval.Run{"1": hits("b 100 a 0"), "2": hits("a 100 b 0"), "3": hits("c 100 b 0")})
	rankings, err := f.Retrieve(t.Context(), queries, 10, nil)
	if err != nil {
		t.Fatal(err)
	}
	var w float64
	shown, _ := f.Describe(10)
	if _, err := fmt.Sscanf(shown, "1 × file0 + %g × file1, with weights chosen on dev", &w); err != nil || w <= 0.01 || w >= 0.02 {
		t.Fatalf("the weights are %q", shown)
	}
	// A document that a file does not rank has that file's lowest score.
	want := []eval.Hit{{Doc: "b", Score: 9}, {Doc: "c", Score: 4 + 100*w}, {Doc: "a", Score: 4}}
	if rankings["1"][0].Doc != "a" || rankings["2"][0].Doc != "a" || !slices.Equal(rankings["3"], want) {
		t.Errorf("the rankings are %v", rankings)
	}
	if scores, err := f.Score(t.Context(), queries[2], []int{2, 1}); !slices.Equal(scores, []float64{want[1].Score, 9}) {
		t.Errorf("the scores are %v, %v", scores, err)
	}
}

func TestAPartThatOnlyMisleadsGetsNoWeight(t *testing.T) {
	right, wrong := eval.Run{"1": hits("a 1000 b 999 c 0"), "2": hits("a 9 b 0")}, eval.Run{"1": hits("b 1 a 0"), "2": hits("b 1 a 0")}
	f, _ := fuse(t, wrong, right, wrong)
	if weights, err := f.weights(t.Context(), nil); !slices.Equal(weights, []float64{0, 1, 0}) {
		t.Errorf("the weights are %v, %v", weights, err)
	}
}

func TestARunFileWithoutDevCannotBeWeighted(t *testing.T) {
	f, queries := fuse(t, eval.Run{"1": hits("a 1")}, eval.Run{"3": hits("a 1")})
	if _, err := f.Retrieve(t.Context(), queries, 10, nil); err == nil || !strings.Contains(err.Error(), "file1 ranks no dev query") {
		t.Errorf("got %v", err)
	}
}

func TestEveryOfferedNameIsASystem(t *testing.T) {
	f, _ := fuse(t)
	shelf := &Shelf{Sources: f.Sources}
	for _, name := range Offered() {
		compound, err := shelf.Compound(name, config.Config{}, func(name string) (Retriever, error) {
			if builtIn[name] == nil {
				return nil, fmt.Errorf("no %s", name)
			}
			return &runFile{}, nil
		})
		if err != nil || compound == nil && builtIn[name] == nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if !slices.Contains(Offered(), "bm25+dense") || !slices.Contains(Offered(), "rerank:bm25") {
		t.Errorf("offered: %q", Offered())
	}
}
