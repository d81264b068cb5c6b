package data

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"ddro/engine/corpus"
	"ddro/engine/run"
	"ddro/views"
	"ddro/views/documents"
	"ddro/views/panetest"
	"ddro/views/screentest"
)

func open(t testing.TB, prepare ...func(*panetest.Harness)) (*Pane, *panetest.Harness) {
	t.Helper()
	b := panetest.New(t)
	for _, f := range prepare {
		f(b)
	}
	p := New(b.World)
	b.Open(p, func(intent views.Intent) (any, error) {
		if b.Fail != nil {
			return nil, b.Fail
		}
		if in, ok := intent.(Examples); ok {
			d := b.Corpus.Document(in.Doc)
			return []Example{{"passage", strings.ToLower(d.Title + " " + d.Text)}, {"docid", b.Index.Spell(in.Doc)}}, nil
		}
		return Survey(b.Index), nil
	})
	return p, b
}

func listed(p *Pane) (titles []string) {
	for row := range p.list.Len() {
		titles = append(titles, p.list.Collection.Title(p.list.At(row)))
	}
	return titles
}

func TestScreens(t *testing.T) {
	for name, keys := range map[string][]string{"list": nil, "filter": strings.Split("/lakes", ""), "escapes": {"G", "]"}, "trie": {"["}} {
		t.Run(name, func(t *testing.T) {
			p, b := open(t)
			b.Press(keys...)
			screentest.Golden(t, p)
		})
	}
}

func TestSurvey(t *testing.T) {
	c, err := corpus.New([]corpus.Document{{ID: "1"}, {ID: "2"}, {ID: "3"}, {ID: "4"}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	s := Survey(panetest.Index(c, []string{"a b", "a c", "a c", "d"}))
	// With end tokens, the docids have 3, 3, 3 and 2 tokens, and are settled by 2, 2, 2 and 1.
	if want := []level{{2, 1, 2, 0}, {3, 2, 2, 1}, {2, 2, 1, 2}}; !slices.Equal(s.levels, want) {
		t.Errorf("levels are %v, not %v", s.levels, want)
	}
	if math.Abs(s.tokens-2.75) > 1e-9 || math.Abs(s.unique-1.75) > 1e-9 || s.shared != 2 || len(s.groups) != 1 {
		t.Errorf("surveyed %+v", s)
	}
}

func TestFilterListsTitlesBeforeText(t *testing.T) {
	p, b := open(t)
	b.Type("/JUPITER")
	if got := listed(p); !slices.Equal(got, []string{"Jupiter", "Io", "Europa"}) {
		t.Fatalf("listed %v", got)
	}
	b.Press("down", "enter", "esc")
	if doc, _ := p.list.Chosen(); p.list.Len() != 19 || doc != 3 {
		t.Fatalf("%d are listed, with the cursor on %d", p.list.Len(), doc)
	}
	b.Shows("io io is a moon")
	b.Type("/purring")
	b.Shows("3 of 19 documents")
	b.Type("z")
	b.Shows("No document holds all those words.")
}

func TestCollisionGroups(t *testing.T) {
	p, b := open(t)
	b.Click("×2 Cougar")
	if got := listed(p); !slices.Equal(got, []string{"Cougar", "Puma"}) {
		t.Fatalf("listed %v", got)
	}
	if got := b.Export("Collisions", "CSV"); !strings.Contains(got, "1,cats purring puma example org,d16,Puma") {
		t.Fatalf("exported\n%s", got)
	}
}

func TestOpeningADocumentAndItsQuery(t *testing.T) {
	_, b := open(t)
	b.Type("/cat")
	b.Tell(views.Open{Doc: "d08"})
	b.Shows("9 of 19", "train ✓ planet with rings", "dev   ~ which moon has lakes of methane")
	b.Press("enter", "j", "enter")
	if b.Opened != (views.Open{Pane: "Explore", Query: "would float in a bath", QueryID: "test-d08"}) {
		t.Fatalf("opened %+v", b.Opened)
	}
}

func TestDocidsThatWaitForARun(t *testing.T) {
	_, b := open(t, func(b *panetest.Harness) {
		b.Fail, b.World.Runs[0].State = errors.New("tu-sft has no checkpoint yet"), run.Running
	})
	b.Shows("has no checkpoint yet", "Titan")
	jobs := len(b.Started)
	b.Tell(views.Changed{})
	if len(b.Started) != jobs {
		t.Fatal("it asked again though no run has ended")
	}
	b.Fail, b.World.Runs[0].State = nil, run.Done
	b.Tell(views.Changed{})
	b.Shows("moons saturn titan", "passage × 1")
}

func TestSlowExamplesAreNotStartedAfresh(t *testing.T) {
	_, b := open(t)
	b.Hold, b.Started = true, nil
	b.Press("j", "j", "j")
	b.Release()
	if want := []views.Intent{Examples{1}, Examples{3}}; !slices.Equal(b.Started, want) {
		t.Fatalf("started %v", b.Started)
	}
}

func TestAnythingFits(t *testing.T) {
	for seed := range uint64(2) {
		_, b := open(t)
		b.Monkey(t, seed, 500)
	}
}

// BenchmarkLarge has 320,000 documents of 1 KB, each with a training query.
func BenchmarkLarge(b *testing.B) {
	const n = 320000
	docs, docids, queries := make([]corpus.Document, n), make([]string, n), make([]corpus.Query, n)
	text := strings.Repeat("Some words of a Document, over and over. ", 25)
	for i := range docs {
		docs[i] = corpus.Document{ID: fmt.Sprint("d", i), Title: fmt.Sprint("Article ", i), Text: text}
		docids[i] = fmt.Sprintf("a%d b%d c%d example org", i%500, i/500%100, i/50000)
		queries[i] = corpus.Query{ID: fmt.Sprint("q", i), Text: fmt.Sprint("question ", i), Judgments: []corpus.Judgment{{Doc: i, Grade: 1}}}
	}
	c, err := corpus.New(docs, map[string][]corpus.Query{corpus.Train: queries})
	if err != nil {
		b.Fatal(err)
	}
	p, bench := open(b, func(bench *panetest.Harness) { bench.Corpus, bench.Index = c, panetest.Index(c, docids) })
	b.Run("frame", func(b *testing.B) { panetest.Frames(b, p) })
	b.Run("survey", func(b *testing.B) {
		for b.Loop() {
			Survey(bench.Index)
		}
	})
	bench.Type("/a") // The first filter lower-cases the names.
	for name, deep := range map[string]bool{"titles": false, "text": true} {
		b.Run(name, func(b *testing.B) {
			filter := documents.Filter{Text: "article 3141", Deep: deep, Collection: p.list.Collection, Index: bench.Index}
			for b.Loop() {
				if _, err := filter.Run(context.Background(), func(int, int) {}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
