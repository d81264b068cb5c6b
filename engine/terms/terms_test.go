package terms

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ddro/engine/bm25"
	"ddro/engine/corpus"
)

func collection(t interface{ Fatal(...any) }, texts []string, train ...corpus.Query) *corpus.Corpus {
	documents := make([]corpus.Document, len(texts))
	for i, text := range texts {
		documents[i] = corpus.Document{ID: fmt.Sprint("d", i), Text: text}
	}
	c, err := corpus.New(documents, map[string][]corpus.Query{corpus.Train: train})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func asks(text string, doc int) corpus.Query {
	return corpus.Query{ID: fmt.Sprint(text, doc), Text: text, Judgments: []corpus.Judgment{{Doc: doc, Grade: 1}}}
}

func scores(c *corpus.Corpus, mix Mix, query string) []float32 {
	all := make([]float32, c.Len())
	NewIndex(c, "english", func(int) {}).Scorer(mix).Score(query, all)
	return all
}

func TestWithoutQueriesOrPairsItIsBM25(outer *testing.T) {
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(strings.Fields("moon moons ice rock ring storm")), 1, 8), func(words []string) string { return strings.Join(words, " ") })
	cache := outer.TempDir()
	rapid.Check(outer, func(t *rapid.T) {
		c, query := collection(t, rapid.SliceOfN(text, 1, 6).Draw(t, "texts")), text.Draw(t, "query")
		index, err := bm25.Open(c, cache, bm25.Options{K1: k1, B: b, Stemmer: "english"}, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = index.Close() }()
		want := make([]float64, c.Len())
		for _, hit := range index.Search(query, c.Len()) {
			want[hit.Doc] = (k1 + 1) * hit.Score
		}
		got := scores(c, Mix{Asked: 0.5}, query)
		if !slices.EqualFunc(got, want, func(a float32, b float64) bool { return math.Abs(float64(a)-b) < 1e-4 }) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestAPairScoresOnlyInItsOrder(t *testing.T) {
	c := collection(t, []string{"red planet", "planet red"})
	with, without := scores(c, Mix{Pairs: 0.6}, "red planet"), scores(c, Mix{}, "red planet")
	// In a document of the mean length, one occurrence saturates to 1.
	if math.Abs(float64(with[0]-without[0])-0.6) > 1e-6 || with[1] != without[1] {
		t.Errorf("with pairs %v, without %v", with, without)
	}
}

// Of six pairs of a query's word and its document, three find the word: with the prior, the mean is 4/7.
func TestNecessityWeighsAWord(t *testing.T) {
	c := collection(t, []string{"when ice", "rock", "dust"}, asks("when rock", 1), asks("when dust", 2), asks("why ice", 0))
	x := NewIndex(c, "english", func(int) {})
	idf := math.Log(1 + 2.5/1.5)
	for word, necessity := range map[string]float64{"when": (0 + 3*4.0/7) / 5, "rock": (1 + 3*4.0/7) / 4} {
		if got := x.Counts.Weights[x.Lexicon.Find(word)[0]]; math.Abs(float64(got)-idf*necessity) > 1e-6 {
			t.Errorf("%s weighs %v, want %v", word, got, idf*necessity)
		}
	}
}

func TestATrainingQueryFindsItsDocumentUntilItIsForgotten(t *testing.T) {
	first, second := asks("crimson world", 0), asks("crimson dust", 0)
	c := collection(t, []string{"mars", "venus"}, first, second)
	scorer, got := NewIndex(c, "english", func(int) {}).Scorer(UsualMix), make([]float32, 2)
	for query, remains := range map[string]bool{"world": false, "crimson": true} {
		scorer.Score(query, got)
		known := got[0]
		scorer.Forget(first, query, got)
		if known <= 0 || got[0] >= known || (got[0] > 1e-6) != remains {
			t.Errorf("%q scored %v, and then %v", query, known, got[0])
		}
	}
}

// The training queries here point to the wrong documents, so dev should turn them off, but only once it is sure.
func TestDevChoosesAMixOnlyOnGoodEvidence(t *testing.T) {
	var texts []string
	var train, dev []corpus.Query
	for i := range 40 {
		word := fmt.Sprint("w", i)
		texts, dev = append(texts, word), append(dev, asks(word, i))
		train = append(train, asks(strings.Repeat(word+" ", 9), (i+1)%40))
	}
	x := NewIndex(collection(t, texts, train...), "", func(int) {})
	if got := x.ChooseMix(dev); got.Asked != 0 {
		t.Errorf("all of dev chose %+v", got)
	}
	if got := x.ChooseMix([]corpus.Query{dev[0], asks("unknown", 1)}); got != UsualMix {
		t.Errorf("two queries chose %+v", got)
	}
}
