package assets_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"ddro/engine/corpus"
)

// The query that the README, the docs, the help and the recording show.
const example = "on which moon does it rain methane"

func demo(t *testing.T) *corpus.Corpus {
	t.Helper()
	c, err := corpus.Open(corpus.Source{Path: "demo"}, t.TempDir(), func(int) {})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func everyQuery(c *corpus.Corpus) []corpus.Query {
	return slices.Concat(c.Split(corpus.Train), c.Split(corpus.Dev), c.Split(corpus.Test))
}

func TestNoWordingStandsInTwoSplits(t *testing.T) {
	c := demo(t)
	// Opening drops a training query that has a wording of dev or test.
	if kept, written := len(everyQuery(c)), strings.Count(read(t, "demo/queries.jsonl"), "\n"); kept != written {
		t.Errorf("the splits keep %d of %d queries", kept, written)
	}
	dev := corpus.WordingsOf(c.Split(corpus.Dev))
	for _, query := range c.Split(corpus.Test) {
		if dev.Has(query.Text) {
			t.Errorf("%q is in dev and in test", query.Text)
		}
	}
}

func TestTheAudienceAsksFreshQuestions(t *testing.T) {
	c := demo(t)
	known := corpus.WordingsOf(everyQuery(c))
	rows := strings.Split(strings.TrimSpace(read(t, "testdata/audience.tsv")), "\n")[1:]
	for _, row := range rows {
		question, doc, _ := strings.Cut(row, "\t")
		if known.Has(question) {
			t.Errorf("%q is a query of the corpus", question)
		}
		if _, ok := c.Index(doc); !ok {
			t.Errorf("%q asks for %q, which is no article", question, doc)
		}
	}
}

func TestTheExampleIsNotATrainingQuery(t *testing.T) {
	if corpus.WordingsOf(demo(t).Split(corpus.Train)).Has(example) {
		t.Errorf("%q is a training query", example)
	}
	for _, path := range []string{"../README.md", "../tools/record.py"} {
		if !strings.Contains(read(t, path), example) {
			t.Errorf("%s no longer shows %q: check its new example here", path, example)
		}
	}
}
