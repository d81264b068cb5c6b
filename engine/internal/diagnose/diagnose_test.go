package diagnose

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/diagnosis"
	"ddro/engine/internal/evaluate"
	"ddro/engine/internal/retriever"
	"ddro/engine/progress"
	"ddro/engine/search"
	"ddro/engine/text"
	"ddro/eval"
)

// shortModel reads five tokens, and EOS.
type shortModel struct{ *text.Tokenizer }

func (m shortModel) Input(query string) []int32 {
	tokens := m.Encode(query)
	return append(tokens[:min(5, len(tokens))], text.EOS)
}

func (m shortModel) Piece(token int32) string {
	return strings.ReplaceAll(m.Tokenizer.Piece(token), "▁", " ")
}

func TestReading(t *testing.T) {
	const known = "red moon of mars 湖 日"
	tokenizer, err := text.Build(slices.Values([]string{known}), text.BuildOptions{Words: 10})
	if err != nil {
		t.Fatal(err)
	}
	m := shortModel{tokenizer}
	for query, want := range map[string]string{
		"Red moon?":                   "red moon|||",
		"red-moon ! mars":             "red moon ! mars|||",
		"日湖":                          "日 日·湖 湖|||",
		"moonq of":                    "moon·q of|moonq||",
		"mars ж":                      "mars ·<unk>|ж||",
		"red moon of mars moon Of it": "red moon of mars moon||Of it|",
		"red moon of mars moonq red":  "red moon of mars moon||q red|",
	} {
		r := read(m, query, func(word string) bool { return strings.Contains(known, word) })
		var spelt []string
		for i, word := range r.Words {
			spelt = append(spelt, word.Spelling())
			if len(r.without(i)) != len(r.input)-len(word.Tokens) {
				t.Errorf("%q without word %d is %v", query, i, r.without(i))
			}
		}
		if got := fmt.Sprintf("%s|%s|%s|", strings.Join(spelt, " "), strings.Join(r.UnknownWords(), " "), r.Cut); got != want {
			t.Errorf("%q is read as %q, not %q", query, got, want)
		}
	}
	if got := read(m, "red moon mars", func(string) bool { return true }).without(1); !slices.Equal(got, m.Input("red mars")) {
		t.Errorf("without moon it reads %v", got)
	}
}

// fixed is a system with given rankings.
type fixed struct {
	retriever.Retriever
	rankings eval.Run
}

func (f fixed) Key() (string, error) { return "fixed", nil }

func (f fixed) Retrieve(context.Context, []corpus.Query, int, progress.Reporter) (eval.Run, error) {
	return f.rankings, nil
}

// collection has forty documents. d0 and d1 are near-duplicates, and each other has a word of its own.
func collection(t *testing.T, dev []corpus.Query) *Diagnoser {
	t.Helper()
	docs := []corpus.Document{{ID: "d0", Text: "the puma is a big cat of america"}, {ID: "d1", Text: "the cougar is a big cat of america"}}
	for i := 2; i < 40; i++ {
		docs = append(docs, corpus.Document{ID: fmt.Sprint("d", i), Text: fmt.Sprint("the w", i)})
	}
	c, err := corpus.New(docs, map[string][]corpus.Query{corpus.Dev: dev})
	if err != nil {
		t.Fatal(err)
	}
	cache := t.TempDir()
	d := &Diagnoser{
		Corpus: c, Cache: cache, Indexes: &retriever.Indexes{Corpus: c, Cache: cache}, Evaluator: evaluate.Evaluator{Corpus: c, Cache: cache},
		Today: func() config.Config { return config.Config{} }, QueriesFor: func(int) []corpus.Query { return nil },
	}
	t.Cleanup(func() { _ = d.Indexes.Close() })
	return d
}

func TestCausesThatNeedNoModel(t *testing.T) {
	var dev []corpus.Query
	rankings := eval.Run{}
	add := func(id, text, ranking string, judgments ...corpus.Judgment) {
		dev = append(dev, corpus.Query{ID: id, Text: text, Judgments: judgments})
		for _, doc := range strings.Fields(ranking) {
			rankings[id] = append(rankings[id], eval.Hit{Doc: doc})
		}
	}
	answer := func(doc int) corpus.Judgment { return corpus.Judgment{Doc: doc, Grade: 2} }
	add("found", "w2", "d2 d39", answer(2))
	add("twin", "puma", "d1 d39", answer(0))
	add("apart", "the other", "d4 d39", answer(3))
	add("graded", "w5 w6 w6", "d6 d39 d5", answer(7), answer(5), corpus.Judgment{Doc: 6, Grade: 1})
	add("crowded", "w8 w9 w9", "d39", answer(8))
	add("plain", "w10 w11 w11", "gone d10", answer(10))
	add("unanswerable", "w12", "d12")
	got, err := collection(t, dev).Misses(t.Context(), fixed{rankings: rankings}, corpus.Dev, 1, nil)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, m := range got.Misses {
		lines = append(lines, fmt.Sprint(m.Query, " ", m.Doc, " ", m.Rank, m.Causes))
	}
	want := []string{
		"twin d0 0 [near_duplicate bm25_finds_it]", "apart d3 0 [no_common_word]", "graded d5 3 [relevant_won]",
		"crowded d8 0 [hub]", "plain d10 2 [outranked]",
	}
	if got.Queries != 6 || !slices.Equal(lines, want) {
		t.Errorf("of %d queries it missed\n%s", got.Queries, strings.Join(lines, "\n"))
	}
}

func TestCausesOfAModel(t *testing.T) {
	d := collection(t, nil)
	l, err := d.lexicon(nil)
	if err != nil {
		t.Fatal(err)
	}
	s := survey{Diagnoser: d, words: l, model: &retriever.Model{}, k: 10}
	for _, c := range []struct {
		verdict search.Verdict
		fork    search.Fork
		want    []diagnosis.Cause
	}{
		{search.LostToBeam, search.Fork{First: true}, []diagnosis.Cause{"lost_by_beam", "unknown_words", "no_training_query"}},
		{search.Outranked, search.Fork{First: true, Last: true}, []diagnosis.Cause{"unknown_words", "no_training_query", "first_branch"}},
		{search.BelowCut, search.Fork{Last: true}, []diagnosis.Cause{"unknown_words", "no_training_query", "among_siblings"}},
	} {
		e := evidence{query: corpus.Query{Text: "w2"}, doc: 2, above: []int{3}, verdict: search.Explanation{Verdict: c.verdict}, fork: &c.fork, unknown: []string{"x"}}
		if got := s.causes(e); !slices.Equal(got, c.want) {
			t.Errorf("%s at %+v has the causes %v", c.verdict, c.fork, got)
		}
	}
}
