package corpus

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// judged has 200 queries in 100 wordings, and qrels files that judge the given ranges of them.
func judged(ranges map[string][2]int) files {
	f := files{"corpus.tsv": "d\ttext\n"}
	for i := range 200 {
		f["queries.tsv"] += fmt.Sprintf("q%d\t%s %d\n", i, []string{"Question ", "question"}[i%2], i/2)
	}
	for name, span := range ranges {
		for i := span[0]; i < span[1]; i++ {
			f[name] += fmt.Sprintf("q%d 0 d 1\nq%d 0 gone 1\n", i, i)
		}
	}
	return f
}

func TestMissingSplitsAreMade(t *testing.T) {
	for _, c := range []struct {
		qrels map[string][2]int
		sizes []int
		note  string
	}{
		{map[string][2]int{"qrels.txt": {0, 200}}, []int{160, 20, 20}, "one qrels file"},
		{map[string][2]int{"qrels/train.tsv": {0, 180}, "qrels/test.tsv": {180, 200}}, []int{162, 18, 20}, "no qrels for dev"},
		{map[string][2]int{"qrels/train.tsv": {0, 180}, "qrels/dev.tsv": {180, 200}}, []int{162, 20, 18}, "no qrels for test"},
		{map[string][2]int{"qrels/dev.tsv": {0, 180}, "qrels/test.tsv": {180, 200}}, []int{0, 180, 20}, "no qrels for train"},
		{map[string][2]int{"qrels.txt": {0, 4}}, []int{2, 2, 0}, "too few queries to make a test split"},
	} {
		corpus := judged(c.qrels).open(t)
		var sizes []int
		for _, name := range splitNames {
			sizes = append(sizes, len(corpus.Split(name)))
			for id, grades := range corpus.Qrels(name) {
				expect(t, id, grades, map[string]int{"d": 1, "gone": 1})
			}
		}
		expect(t, c.note, sizes, c.sizes)
		expect(t, "queries in two splits", corpus.Report().SharedQueries.Count, 0)
		expect(t, "says "+c.note, strings.Contains(strings.Join(corpus.Report().Lines(), " "), c.note), true)
	}
}

func TestSplitsIgnoreTheOrderOfLines(t *testing.T) {
	forward, backward := judged(map[string][2]int{"qrels.txt": {0, 200}}), files{}
	for name, content := range forward {
		lines := strings.Split(content, "\n")
		slices.Reverse(lines)
		backward[name] = strings.Join(lines, "\n")
	}
	expect(t, "fingerprint", backward.open(t).Fingerprint(), forward.open(t).Fingerprint())
}

func TestPseudoQueries(t *testing.T) {
	f := files{"corpus.csv": "id,text\nvoid,\n"}
	for doc := range 5 {
		f["corpus.csv"] += fmt.Sprintf("d%d,", doc)
		for word := range 50 {
			f["corpus.csv"] += fmt.Sprintf("d%d-%d ", doc, word)
		}
		f["corpus.csv"] += "\n"
	}
	c := f.open(t)
	expect(t, "pseudo", c.Report().Pseudo, true)
	expect(t, "sizes", c.Report().Splits, []SplitSize{{Train, 0, 0, false}, {Dev, 100, 100, true}, {Test, 100, 100, true}})
	expect(t, "queries in two splits", c.Report().SharedQueries.Count, 0)
	expect(t, "a second reading", f.open(t).Fingerprint(), c.Fingerprint())
	for _, name := range []string{Dev, Test} {
		asked := map[int]bool{}
		for _, query := range c.Split(name) {
			doc := query.Best()[0]
			asked[doc] = true
			expect(t, query.Text+" is from its document", strings.HasPrefix(query.Text, c.ID(doc)+"-"), true)
		}
		expect(t, "documents asked for in "+name, len(asked), 5)
	}
}

func TestSampleSpanKeepsOrderWithinASpan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := make([]int, rapid.IntRange(0, 60).Draw(t, "words"))
		for i := range words {
			words[i] = i
		}
		span := SampleSpan(words, rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)))
		if (len(span) == 0) != (len(words) == 0) || len(span) > 0 && (!slices.IsSorted(span) || span[len(span)-1]-span[0] >= 24) {
			t.Fatal(span)
		}
	})
}

func TestSampleSpanKeepsHalfOfSixteenWords(t *testing.T) {
	random, words, total := rand.New(rand.NewPCG(1, 1)), make([]int, 100), 0
	for range 10000 {
		total += len(SampleSpan(words, random))
	}
	if mean := float64(total) / 10000; mean < 7.9 || mean > 8.1 {
		t.Errorf("mean length %g, want 8", mean)
	}
}
