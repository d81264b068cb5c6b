package coverage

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

func asking(text string, doc int) corpus.Query {
	return corpus.Query{ID: text, Text: text, Judgments: []corpus.Judgment{{Doc: doc, Grade: 1}}}
}

func index(t *testing.T, texts []string, training ...corpus.Query) *Index {
	t.Helper()
	return indexIn(t, "none", texts, training...)
}

func indexIn(t *testing.T, language string, texts []string, training ...corpus.Query) *Index {
	t.Helper()
	var docs []corpus.Document
	for i, text := range texts {
		docs = append(docs, corpus.Document{ID: fmt.Sprint(i), Text: text})
	}
	c, err := corpus.New(docs, nil)
	if err != nil {
		t.Fatal(err)
	}
	text, err := bm25.Open(c, t.TempDir(), bm25.Options{K1: 1.2, B: 0.75}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = text.Close() })
	return New(text, len(docs), CountTraining(text, training), language)
}

var rivers = []string{"thames capital of england", "loire of france", "wine of france", "nile of egypt"}

func TestAWorkedExample(t *testing.T) {
	// With no training queries a weight is the idf: ln(5/1.5) for capital, ln(5/4.5) for of, ln(5/2.5) for france.
	// The Thames has the first two, once each, in 4 words where the mean is 3.25.
	const held, whole, saturation = 1.2040 + 0.1054, 1.2040 + 0.1054 + 0.6931, 1 / (1 + 1.2*(0.25+0.75*4/3.25))
	m := index(t, rivers).Match("Capital of France?")
	if math.Abs(m.Held-held) > 1e-3 || math.Abs(m.Surplus-(held*saturation-0.35*whole+0.05*3*math.Log(4))) > 1e-3 || !slices.Equal(m.Missing, []string{"france"}) || m.Unknown != nil {
		t.Errorf("got %+v", m)
	}
}

func TestFunctionWordsSayNothingOfASubject(t *testing.T) {
	for language, question := range map[string]string{"english": "how do I make %s", "german": "wie können wir %s machen", "french": "ou est le %s"} {
		x := indexIn(t, language, append([]string{"how wie est"}, rivers...))
		usual := x.Thresholds(nil)
		if m := x.Match(fmt.Sprintf(question, "wine")); m.Unanswered(usual) {
			t.Errorf("in %s, wine is %+v", language, m)
		}
		if m := x.Match(fmt.Sprintf(question, "beer")); !m.Unanswered(usual) || !slices.Equal(m.Unknown, []string{"beer"}) || x.Touches(question, 0) {
			t.Errorf("in %s, beer is %+v", language, m)
		}
	}
}

func TestAScriptWithoutSpaces(t *testing.T) {
	x := index(t, []string{"琵琶湖は日本最大の湖です", "富士山は日本で最も高い山です", "東京は首都です"})
	if usual := x.Thresholds(nil); x.Match("最大の湖").Unanswered(usual) || !x.Match("自転車のタイヤを修理").Unanswered(usual) {
		t.Errorf("the lake is %+v, and the tyre %+v", x.Match("最大の湖"), x.Match("自転車のタイヤを修理"))
	}
}

func TestTrainingQueriesLendWordsAndDiscountThem(t *testing.T) {
	plain := index(t, rivers)
	taught := index(t, rivers, asking("which thames", 0), asking("which loire", 1), asking("which claret", 2))
	if plain.Knows("claret") || !math.IsInf(taught.Match("claret wine").Held, 1) {
		t.Error("a document does not hold the words of its training query")
	}
	if before, after := plain.Match("which nile").Surplus, taught.Match("which nile").Surplus; after <= before {
		t.Errorf("a word that answers never have took the surplus from %v to %v", before, after)
	}
	if taught.Touches("claret of", 2) || !taught.Touches("wine of", 2) {
		t.Error("only a rare word of its own text touches a document")
	}
}

func TestUnknownWordsAloneAreAlwaysUnanswered(t *testing.T) {
	x := index(t, rivers)
	rapid.Check(t, func(t *rapid.T) {
		if query := rapid.StringMatching(`([xyz湖ж]{1,5}[ ?]){0,4}`).Draw(t, "query"); !x.Match(query).Unanswered(Thresholds{math.Inf(-1), math.Inf(-1)}) {
			t.Fatal("it seems answered")
		}
	})
}

func TestAThresholdSparesNearlyAllOfItsQueries(t *testing.T) {
	x := index(t, rivers)
	vocabulary := strings.Fields(strings.Join(rivers, " ") + " and some others")
	rapid.Check(t, func(t *rapid.T) {
		var queries []corpus.Query
		for _, words := range rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom(vocabulary), 0, 5), 22, 150).Draw(t, "queries") {
			queries = append(queries, asking("nile "+strings.Join(words, " "), 3))
		}
		threshold, alarms := x.Thresholds(queries), 0
		for _, query := range queries {
			if x.Match(query.Text).Unanswered(threshold) {
				alarms++
			}
		}
		if alarms*100 >= 5*len(queries) {
			t.Fatalf("%d of %d fall below %v", alarms, len(queries), threshold)
		}
	})
}
