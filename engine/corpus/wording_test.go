package corpus

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func queryIDs(queries []Query) (ids []string) {
	for _, query := range queries {
		ids = append(ids, query.ID)
	}
	return ids
}

func TestAWordingIgnoresCaseSpacingAndPunctuation(t *testing.T) {
	w := WordingsOf([]Query{{Text: "Who's at the Straße café?"}, {Text: "c++"}})
	for text, want := range map[string]bool{
		"whos at the strasse café": true, "WHO ’ S at the  Straße cafe\u0301 ？": true, "``who's at\u00a0the straße\u200b café''": true,
		"who's at the café": false, "c": false, "C ++": true,
	} {
		expect(t, text, w.Has(text), want)
	}
	read, err := ParseWordings(w.Bytes())
	expect(t, "error", err, nil)
	expect(t, "what was stored", read, w)
}

func TestTrainLosesTheWordingsOfDevAndTest(t *testing.T) {
	f := files{
		"corpus.tsv":      "d\ttext\n",
		"queries.tsv":     "a\tRed planet?\nb\tblue  moon\nc\tgas giant\nx\tred planet\ny\tBlue-moon\n",
		"qrels/train.tsv": "a 0 d 1\nb 0 d 1\nc 0 d 1\n", "qrels/dev.tsv": "y 0 d 1\n", "qrels/test.tsv": "x 0 d 1\n",
	}
	c := f.open(t)
	expect(t, "train", queryIDs(c.Split(Train)), []string{"c"})
	expect(t, "test", queryIDs(c.Split(Test)), []string{"x"})
	expect(t, "reported", c.Report().SharedQueries.Count, 2)
	begun := WordingsOf([]Query{{Text: "red planet"}, {Text: "gas giant"}})
	expect(t, "a run that began with more", queryIDs(c.TrainingOn(begun).Split(Train)), []string{"a", "c"})
	expect(t, "train after that", queryIDs(c.Split(Train)), []string{"c"})
}

func TestOurOwnSplitKeepsAWordingTogether(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		f, topicOf := files{"corpus.tsv": "d\ttext\n"}, map[string]int{}
		for i := range 80 {
			id, topic := fmt.Sprint("q", i), rapid.IntRange(0, 30).Draw(rt, "topic")
			form := rapid.SampledFrom([]string{"foo %d", "foo %d?", "Foo, %d", "foo%d"}).Draw(rt, "form")
			f["queries.tsv"] += id + "\t" + fmt.Sprintf(form, topic) + "\n"
			f["qrels.txt"] += id + " 0 d 1\n"
			topicOf[id] = topic
		}
		c, homes, count := f.open(t), map[int]string{}, 0
		for _, name := range splitNames {
			for _, query := range c.Split(name) {
				if home, met := homes[topicOf[query.ID]]; met && home != name {
					rt.Fatalf("%q is in %s and %s", query.Text, home, name)
				}
				homes[topicOf[query.ID]] = name
				count++
			}
		}
		if count != len(topicOf) {
			rt.Fatalf("%d of %d queries are left", count, len(topicOf))
		}
	})
}

func TestLoneQrelsStayInTheSplitThatTheyAreNamedFor(t *testing.T) {
	for given, sampled := range map[string]string{Test: Dev, Dev: Test} {
		c := files{
			"corpus.tsv": "d\tmills grind grain into flour with a wheel that the river turns\n", "queries.tsv": "a\tone\nb\ttwo\nc\tthree\n",
			"qrels/" + given + ".tsv": "a 0 d 1\nb 0 d 1\nc 0 d 1\n",
		}.open(t)
		expect(t, given, queryIDs(c.Split(given)), []string{"a", "b", "c"})
		expect(t, "training queries", len(c.Split(Train)), 0)
		expect(t, "pseudo", []bool{c.IsPseudo(given), c.IsPseudo(sampled)}, []bool{false, true})
		expect(t, sampled+" has queries", slices.ContainsFunc(c.Split(sampled), func(q Query) bool { return q.Grade(0) == 1 }), true)
	}
}

func TestDocumentsThatDifferInCaseAndSpacesAreRepeats(t *testing.T) {
	c, err := New([]Document{
		{ID: "t1", Title: "Rook Tower", Text: "Ravens nest in the belfry."},
		{ID: "t2", Title: "Rook Tower", Text: "Ravens nest in the belfry."},
		{ID: "t3", Title: "rook  tower", Text: "ravens nest in the  belfry."},
		{ID: "t4", Title: "Rook", Text: "Tower Ravens nest in the belfry."},
	}, nil)
	expect(t, "error", err, nil)
	expect(t, "repeats", c.Report().DuplicateDocuments.Count, 2)
}
