package coverage

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"ddro/engine/analysis"
	"ddro/engine/bm25"
	"ddro/engine/corpus"
)

// TestRates logs the table of docs/debugging.md: how often each collection's own queries, and each other's,
// seem to have no answer in it.
func TestRates(t *testing.T) {
	const shared = "../../../../shared/data/"
	if _, err := os.Stat(shared); err != nil {
		t.Skip("../shared/data is absent")
	}
	folders := []string{"../../../assets/demo", shared + "squad-lead", shared + "cranfield", shared + "medquad"}
	var collections []*corpus.Corpus
	for _, folder := range folders {
		c, err := corpus.Open(corpus.Source{Path: folder}, t.TempDir(), nil)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = c.Close() })
		collections = append(collections, c)
	}
	for i, c := range collections {
		text, err := bm25.Open(c, t.TempDir(), bm25.Options{K1: 1.2, B: 0.75, Stemmer: analysis.English}, nil)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = text.Close() })
		for _, judged := range []bool{true, false} {
			x := New(text, c.Len(), Training{}, "english")
			threshold := x.Thresholds(nil)
			if judged {
				x = New(text, c.Len(), CountTraining(text, c.Split(corpus.Train)), "english")
				threshold = x.Thresholds(c.Split(corpus.Dev))
			}
			dev, test := percent(x, threshold, c.Split(corpus.Dev)), percent(x, threshold, c.Split(corpus.Test))
			line := fmt.Sprintf("%s, with its queries %v: thresholds %.2f, own dev %.1f%%, own test %.1f%%", filepath.Base(folders[i]), judged, threshold, dev, test)
			others := 0.0
			for j, other := range collections {
				if j != i {
					rate := percent(x, threshold, other.Split(corpus.Test))
					line += fmt.Sprintf(", %s %.1f%%", filepath.Base(folders[j]), rate)
					others += rate / float64(len(collections)-1)
				}
			}
			t.Log(line)
			if i == 0 && judged && !x.Match("capital of france").Unanswered(threshold) {
				t.Error("the demo seems to know the capital of France")
			}
			if judged && (dev >= 5 || others <= 75) {
				t.Errorf("%s: the notice is on %.1f%% of dev, and on %.1f%% of the others", folders[i], dev, others)
			}
		}
	}
}

// percent is of the queries that have an answer in their own collection.
func percent(x *Index, threshold Thresholds, queries []corpus.Query) float64 {
	answerable, unanswered := 0.0, 0.0
	for _, query := range queries {
		if len(query.Best()) > 0 {
			answerable++
			if x.Match(query.Text).Unanswered(threshold) {
				unanswered++
			}
		}
	}
	return 100 * unanswered / answerable
}

func BenchmarkMatch(b *testing.B) {
	c, err := corpus.Open(corpus.Source{Path: "../../../assets/demo"}, b.TempDir(), nil)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = c.Close() })
	text, err := bm25.Open(c, b.TempDir(), bm25.Options{K1: 1.2, B: 0.75, Stemmer: analysis.English}, nil)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = text.Close() })
	x := New(text, c.Len(), CountTraining(text, c.Split(corpus.Train)), "english")
	for b.Loop() {
		x.Match("which moon has lakes of methane")
	}
}
