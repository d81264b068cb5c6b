package cli

import (
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ddro/engine/diagnosis"
	"ddro/eval"
)

func TestInfluenceIsWhatSearchShowsWithoutTheWord(t *testing.T) {
	dir := trainedWorkspace(t)
	words := []string{"drain", "pasta", "zeppelin", "garlic"}
	results := decode[ranking](t, "-C", dir, "search", strings.Join(words, " ")).docs()
	lead := func(words []string) (lead float64) {
		for _, r := range decode[ranking](t, "-C", dir, "search", strings.Join(words, " "), "-k", "12").Results {
			lead += r.Score * map[string]float64{results[1]: 1, results[0]: -1}[r.Doc]
		}
		return lead
	}
	e := decode[diagnosis.Explanation](t, "-C", dir, "explain", strings.Join(words, " "), "--doc", results[1])
	if e.Rival == nil || e.Rival.Doc != results[0] || len(e.Words) != len(words) || !slices.Equal(e.UnknownWords(), []string{"zeppelin"}) {
		t.Fatalf("%+v", e)
	}
	const tolerance = 0.05 // a batch of another size rounds otherwise
	if math.Abs(e.Rival.Lead-lead(words)) > tolerance {
		t.Errorf("the lead is %v, and search has %v", e.Rival.Lead, lead(words))
	}
	for i, word := range e.Words {
		if want := lead(words) - lead(slices.Delete(slices.Clone(words), i, i+1)); math.Abs(word.Influence-want) > tolerance {
			t.Errorf("%s has the influence %v, and search shows %v", word.Text, word.Influence, want)
		}
	}
	if want := 1 + slices.Index(decode[ranking](t, "-C", dir, "search", strings.Join(words, " "), "--run", "bm25", "-k", "12").docs(), e.Doc); e.BM25Rank != want {
		t.Errorf("BM25's rank is %d, not %d", want, e.BM25Rank)
	}
	contains(t, succeed(t, "-C", dir, "explain", strings.Repeat("pasta ", 70)+"tail", "--doc", results[1]).stdout, "Cut off, past model.input_tokens: pasta", " tail\n")
}

func TestSearchCorrectsOnlyWhenAsked(t *testing.T) {
	dir := trainedWorkspace(t)
	type reviewed struct {
		ranking
		Corrected *diagnosis.Correction
		Notice    string
	}
	if got := decode[reviewed](t, "-C", dir, "search", "colandor"); got.Corrected != nil || !strings.Contains(got.Notice, "“colandor”") {
		t.Errorf("as typed: %+v", got)
	}
	want := decode[ranking](t, "-C", dir, "search", "colander pasta")
	got := decode[reviewed](t, "-C", dir, "search", "colandor pas", "--correct")
	if got.Corrected == nil || got.Corrected.Query != "colander pasta" || got.Notice != "" || !slices.Equal(got.Results, want.Results) {
		t.Errorf("corrected: %+v", got)
	}
	file := filepath.Join(t.TempDir(), "queries.tsv")
	write(t, file, "slip\tcolandor pas\nright\tcolander pasta\n")
	batch := decode[struct{ Queries []rankedQuery }](t, "-C", dir, "search", "--queries", file, "--correct").Queries
	if batch[0].Corrected == nil || batch[0].Query != "colandor pas" || batch[1].Corrected != nil || batch[0].Results[0].Doc != want.Results[0].Doc {
		t.Errorf("corrected in a batch: %+v", batch)
	}
}

func TestMissesAreThoseThatEvalCounts(t *testing.T) {
	data := copyOf(t, kitchen)
	write(t, filepath.Join(data, "queries.tsv"), read(t, data, "queries.tsv")+"odd\tcolander to drain pasta zeppelin\n")
	write(t, filepath.Join(data, "qrels/dev.tsv"), read(t, data, "qrels/dev.tsv")+"odd\twhisk\t1\n")
	dir := workspace(t, data)
	succeed(t, "-C", dir, "train", "--run", "sft")
	for system, want := range map[string][]diagnosis.Cause{"sft": {"no_common_word", "unknown_words", "among_siblings"}, "bm25": {"no_common_word"}} {
		report := decode[missReport](t, "-C", dir, "misses", "--run", system, "-k", "1")
		hits := decode[eval.Report](t, "-C", dir, "eval", "--run", system, "--metrics", "Hits@1").Systems[0].Metrics["Hits@1"]
		if found := float64(report.Queries - len(report.Misses)); math.Abs(found-hits*float64(report.Queries)) > 1e-6 {
			t.Errorf("%s has Hits@1 of %v, and %+v", system, hits, report)
		}
		counts, byQuery := map[diagnosis.Cause]int{}, map[string]diagnosis.Miss{}
		for _, miss := range report.Misses {
			byQuery[miss.Query] = miss
			for _, cause := range miss.Causes {
				counts[cause]++
			}
		}
		if odd := byQuery["odd"]; odd.Doc != "whisk" || odd.Winner != "colander" || !slices.Equal(odd.Causes, want) || !maps.Equal(counts, report.Causes) {
			t.Errorf("%+v", report)
		}
	}
	contains(t, succeed(t, "-C", dir, "misses", "-k", "1").stdout, "sft misses ", "\nunknown words: ", "Remedy: Try search --correct", "first is colander")
	fail(t, 2, "-k must be from 1 to 10", "-C", dir, "misses", "-k", "11")
}
