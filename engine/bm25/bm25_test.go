package bm25

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"ddro/engine/analysis"
	"ddro/engine/corpus"

	"pgregory.net/rapid"
)

var plain = Options{K1: 0.9, B: 0.4}

type failer interface{ Fatal(...any) }

// index gives the texts the ids d0, d1 and so on.
func index(t failer, cache string, options Options, texts ...string) *Index {
	documents := make([]corpus.Document, len(texts))
	for i, text := range texts {
		documents[i] = corpus.Document{ID: fmt.Sprint("d", i), Text: text}
		if title, rest, found := strings.Cut(text, ":"); found {
			documents[i].Title, documents[i].Text = title, rest
		}
	}
	c, err := corpus.New(documents, nil)
	if err != nil {
		t.Fatal(err)
	}
	x, err := Open(c, cache, options, nil)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

func sameHits(got, want []Hit) bool {
	return slices.EqualFunc(got, want, func(a, b Hit) bool { return a.Doc == b.Doc && math.Abs(a.Score-b.Score) < 1e-9 })
}

func TestThreeDocumentsByTheFormula(t *testing.T) {
	x := index(t, t.TempDir(), Options{K1: 1.2, B: 0.75}, "Cat:cat, dog.", "dog", "bird fish bird fish bird")
	// The mean length is 3; idf is ln(1 + 2.5/1.5) for cat and ln(1 + 1.5/2.5) for dog.
	want := []Hit{{0, math.Log(8.0/3)*2/3.2 + math.Log(1.6)/2.2}, {1, math.Log(1.6) / 1.6}}
	if got := x.Search("CAT dog unicorn", 10); !sameHits(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func bruteForce(texts []string, query string, options Options) []Hit {
	n, total := float64(len(texts)), float64(len(strings.Join(texts, "")))
	var hits []Hit
	for doc, text := range texts {
		score := 0.0
		for _, letter := range strings.Split(query, "") {
			df := 0.0
			for _, other := range texts {
				df += float64(min(strings.Count(other, letter), 1))
			}
			if tf := float64(strings.Count(text, letter)); tf > 0 {
				score += math.Log(1+(n-df+0.5)/(df+0.5)) * tf / (tf + options.K1*(1-options.B+options.B*float64(len(text))*n/total))
			}
		}
		if score > 0 {
			hits = append(hits, Hit{doc, score})
		}
	}
	return hits
}

func TestSearchMatchesBruteForce(t *testing.T) {
	cache := t.TempDir()
	spaced := func(letters string) string { return strings.Join(strings.Split(letters, ""), " ") }
	rapid.Check(t, func(t *rapid.T) {
		letters := rapid.StringMatching("[a-f]{0,8}")
		texts := rapid.SliceOfN(letters, 1, 30).Draw(t, "texts")
		query, k := letters.Draw(t, "query"), rapid.IntRange(0, 35).Draw(t, "k")
		options := Options{K1: rapid.SampledFrom([]float64{0, 0.9, 2}).Draw(t, "k1"), B: rapid.SampledFrom([]float64{0, 0.4, 1}).Draw(t, "b")}
		var documents []string
		for _, text := range texts {
			documents = append(documents, spaced(text))
		}
		x := index(t, cache, options, documents...)
		defer func() { _ = x.Close() }()

		all := x.Search(spaced(query), len(texts))
		if !slices.IsSortedFunc(all, func(a, b Hit) int {
			return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(fmt.Sprint(b.Doc), fmt.Sprint(a.Doc)))
		}) {
			t.Fatalf("not by descending score and id: %v", all)
		}
		if top := x.Search(spaced(query), k); !slices.Equal(top, all[:min(k, len(all))]) {
			t.Fatalf("%v is not the top of %v", top, all)
		}
		slices.SortFunc(all, func(a, b Hit) int { return a.Doc - b.Doc })
		if want := bruteForce(texts, query, options); !sameHits(all, want) {
			t.Fatalf("got %v, want %v", all, want)
		}
	})
}

func TestInvertInAnyBatches(t *testing.T) {
	forward := [][]byte{{2, 5, 0, 1}, {}, {0, 7, 1, 2, 2, 3}}
	for batch := range uint64(7) {
		var got []string
		invert(forward, []uint64{0, 2, 3, 5}, batch,
			func(doc int, tf uint64) string { return fmt.Sprint(doc, ":", tf) },
			func(values []string) { got = append(got, values...) })
		if strings.Join(got, " ") != "0:1 2:7 2:2 0:5 2:3" {
			t.Errorf("batches of %d: %v", batch, got)
		}
	}
}

func TestStemmingAndTerms(t *testing.T) {
	cache, texts := t.TempDir(), []string{"Moons:the methane lakes, the lake of the moon", "the methane of the sun", "of the"}
	stemmed, unstemmed := index(t, cache, Options{0.9, 0.4, analysis.English}, texts...), index(t, cache, plain, texts...)
	if len(stemmed.Search("suns", 5)) != 1 || len(unstemmed.Search("suns", 5)) != 0 {
		t.Error("suns should find sun with stemming alone")
	}
	for n, want := range map[int]string{0: "", 2: "moons lakes", 3: "moons methane lakes", 99: "moons the methane lakes of"} {
		if got := strings.Join(stemmed.Terms(0, n), " "); got != want {
			t.Errorf("%d terms: got %q, want %q", n, got, want)
		}
	}
}

func TestBuiltOncePerFingerprint(t *testing.T) {
	cache := t.TempDir()
	x := index(t, cache, plain, "old")
	if _, err := Open(x.corpus, cache, Options{K1: 2, B: 1}, func(int) { t.Error("built again") }); err != nil {
		t.Fatal(err)
	}
	if len(index(t, cache, plain, "new").Search("new", 1)) != 1 || len(x.Search("old", 1)) != 1 {
		t.Error("each index should find its own document")
	}
	if _, err := Open(x.corpus, cache, Options{K1: math.NaN()}, nil); err == nil {
		t.Error("accepted a k1 that is not a number")
	}
}

// ladder has documents whose rank for "word" is their number plus one, then others that do not match.
func ladder(t *testing.T, matching, others int) *Index {
	texts := make([]string, matching+others)
	for i := range matching {
		texts[i] = "word" + strings.Repeat(" x", i)
	}
	return index(t, t.TempDir(), plain, texts...)
}

func TestNegatives(t *testing.T) {
	for _, c := range []struct {
		name                string
		matching, others, n int
		ends, want          [4]int // where each band ends, and how many negatives it gives
	}{
		{"full bands", 1200, 0, 32, [4]int{100, 500, 1000, 1200}, [4]int{12, 10, 10, 0}},
		{"scaled bands", 200, 50, 7, [4]int{20, 100, 200, 250}, [4]int{3, 2, 2, 0}},
		{"a band runs out", 20, 50, 9, [4]int{2, 10, 20, 70}, [4]int{1, 5, 3, 0}},
		{"few matches", 4, 50, 9, [4]int{1, 2, 4, 54}, [4]int{0, 1, 1, 7}},
		{"small corpus", 2, 3, 9, [4]int{1, 1, 2, 5}, [4]int{0, 0, 1, 2}},
	} {
		x := ladder(t, c.matching, c.others)
		excluded := func(doc int) bool { return doc == 0 || doc == 3 && c.matching < 10 }
		var group sync.WaitGroup
		for seed := range uint64(20) {
			group.Go(func() {
				negatives := x.Negatives("word", c.n, excluded, rand.New(rand.NewPCG(seed, 0)))
				var got [4]int
				for _, doc := range slices.Compact(slices.Sorted(slices.Values(negatives))) {
					got[slices.IndexFunc(c.ends[:], func(end int) bool { return doc < end })]++
				}
				if got != c.want || len(negatives) != got[0]+got[1]+got[2]+got[3] || slices.ContainsFunc(negatives, excluded) {
					t.Errorf("%s: %v has %v a band, want %v", c.name, negatives, got, c.want)
				}
				if !slices.Equal(negatives, x.Negatives("word", c.n, excluded, rand.New(rand.NewPCG(seed, 0)))) {
					t.Errorf("%s: one seed gave two samples", c.name)
				}
			})
		}
		group.Wait()
	}
}

func shared(t testing.TB, name string) *Index {
	folder := "../../../shared/data/" + name
	if _, err := os.Stat(folder); err != nil {
		t.Skip("../shared/data is absent")
	}
	c, err := corpus.Open(corpus.Source{Path: folder}, t.TempDir(), nil)
	if err != nil {
		t.Fatal(err)
	}
	x, err := Open(c, t.TempDir(), plain, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = x.Close(), c.Close() })
	return x
}

// A separate implementation in Python has 0.90 with these settings.
func TestSquadLead(t *testing.T) {
	x := shared(t, "squad-lead")
	queries, mrr := slices.Concat(x.corpus.Split(corpus.Dev), x.corpus.Split(corpus.Test)), 0.0
	for _, query := range queries {
		if at := slices.IndexFunc(x.Search(query.Text, 10), func(hit Hit) bool { return query.Grade(hit.Doc) > 0 }); at >= 0 {
			mrr += 1 / float64(at+1) / float64(len(queries))
		}
	}
	if math.Abs(mrr-0.90) > 0.005 {
		t.Errorf("MRR@10 is %.4f, want 0.90", mrr)
	}
}

// One operation searches for all 93,825 training queries.
func BenchmarkSearchSquadParagraphs(b *testing.B) {
	x := shared(b, "squad-paragraphs")
	queries := x.corpus.Split(corpus.Train)
	for b.Loop() {
		for _, query := range queries {
			x.Search(query.Text, BandsDepth)
		}
	}
}
