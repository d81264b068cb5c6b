package cli

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"ddro/eval"
)

// cases holds small collections, each of which once gave a wrong figure.
const cases = "testdata/cases/"

// All 16 documents fit in a ranking of 100, so every relevant one is found.
func TestRankingsAreAsDeepAsTheirMetrics(t *testing.T) {
	dir, out := workspace(t, cases+"shallow-run", "sft.learning_rate=1e-6", "sft.embedding_learning_rate=1e-6", "search.beams=16"), t.TempDir()
	succeed(t, "-C", dir, "train", "--run", "sft")
	sft := func(args ...string) eval.System {
		return decode[eval.Report](t, append([]string{"-C", dir, "eval", "--split", "test", "--run", "sft"}, args...)...).Systems[0]
	}
	if s := sft(); s.Metrics["R@10"] == 1 || s.Settings != "16 beams, trie scoring" {
		t.Fatalf("ten hits would do for this model: %+v", s)
	}
	table := sft("--trec", out)
	file := decode[eval.Report](t, "score", cases+"shallow-run/qrels/test.tsv", out+"/sft.run", "--metrics", "R@100,MRR@10").Systems[0]
	if file.Metrics["R@100"] != 1 || file.Metrics["MRR@10"] != table.Metrics["MRR@10"] || !strings.HasPrefix(table.Settings, "100 beams") {
		t.Errorf("the table has %+v, and the file %+v", table, file)
	}
	if s := sft("--metrics", "recall_16", "--set", "search.beams=2"); s.Metrics["R@16"] != 1 || !strings.HasPrefix(s.Settings, "16 beams") {
		t.Errorf("%+v", s)
	}
	sft("--trec", out, "--depth", "12")
	if lines := strings.Count(read(t, out, "sft.run"), "\n"); lines != 12 {
		t.Errorf("the one query at depth 12 gave %d lines", lines)
	}
	fail(t, 2, "cut-off 100", "-C", dir, "eval", "--metrics", "R@100", "--depth", "10")
	fail(t, 2, "no deeper than 1000", "-C", dir, "eval", "--metrics", "R@5000")
}

func TestAnImportedRunIsReadToItsEnd(t *testing.T) {
	dir := workspace(t, cases+"shallow-run")
	qrels, err := eval.ReadQrels(cases + "shallow-run/qrels/test.tsv")
	ok(t, err)
	var rows string
	want := 0.0
	for query, judged := range qrels { // there is one, and its 16 relevant documents stand at ranks 20 to 35
		for rank := 1; rank < 20; rank++ {
			rows += fmt.Sprintf("%s Q0 other%d %[2]d %d x\n", query, rank, -rank)
		}
		for i, doc := range slices.Sorted(maps.Keys(judged)) {
			rows += fmt.Sprintf("%s Q0 %s %d -%[3]d x\n", query, doc, 20+i)
			want += float64(i+1) / float64(20+i) / 16
		}
	}
	succeed(t, "-C", dir, "import", write(t, t.TempDir()+"/deep.run", rows))
	s := decode[eval.Report](t, "-C", dir, "eval", "--split", "test", "--run", "deep", "--metrics", "MAP,MAP@10,R@100").Systems[0]
	if math.Abs(s.Metrics["MAP"]-want) > 1e-12 || s.Metrics["MAP@10"] != 0 || !strings.Contains(fmt.Sprint(s.Warnings), "shallower") {
		t.Errorf("%+v", s)
	}
}

func TestEvalAtALevel(t *testing.T) {
	dir := workspace(t, cases+"eval-level")
	for level, want := range map[string]float64{"1": 1, "3": 0.5} {
		report := decode[eval.Report](t, "-C", dir, "eval", "--split", "test", "--run", "bm25", "--level", level)
		if got := report.Systems[0].Metrics["MRR@10"]; got != want {
			t.Errorf("from grade %s, MRR@10 is %v, want %v", level, got, want)
		}
	}
	contains(t, succeed(t, "-C", dir, "eval", "--level", "9").stdout, "relevant from grade 9", "no document is relevant")
}

func TestEveryBaselineIsTestedAgainst(t *testing.T) {
	report := decode[eval.Report](t, "-C", trainedWorkspace(t), "eval", "--run", "ddro", "--baseline", "sft", "--baseline", "bm25", "--baseline", "sft")
	var pairs []string
	least := report.Comparisons[0]
	for _, c := range report.Comparisons {
		pairs = append(pairs, c.System+"/"+c.Baseline)
		if c.P < least.P {
			least = c
		}
	}
	slices.Sort(pairs)
	if !slices.Equal(pairs, []string{"ddro/bm25", "ddro/sft", "sft/bm25"}) || least.PHolm != min(1, 3*least.P) {
		t.Errorf("%+v", report.Comparisons)
	}
}
