package cli

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"ddro/eval"
)

func names(report eval.Report) (names []string) {
	for _, system := range report.Systems {
		names = append(names, system.Name)
	}
	return names
}

func TestEvalHasThePromisedKeys(t *testing.T) {
	report := decode[map[string]any](t, "-C", trainedWorkspace(t), "eval", "--split", "test")
	var systems []string
	for _, entry := range report["systems"].([]any) {
		system := entry.(map[string]any)
		systems = append(systems, system["name"].(string))
		if system["queries"] != 12.0 || system["per_query"] != nil {
			t.Error(system)
		}
		for _, metric := range []string{"MRR@10", "R@1", "R@5", "R@10", "P@10", "nDCG@10", "MAP@10"} {
			if _, isNumber := system["metrics"].(map[string]any)[metric].(float64); !isNumber {
				t.Errorf("%s has no %s", system["name"], metric)
			}
		}
	}
	if want := []string{"sft", "ddro", "control", "bm25"}; !slices.Equal(systems, want) {
		t.Errorf("got %v, want %v", systems, want)
	}
}

func TestEvalRanksAsSearchDoes(t *testing.T) {
	dir := trainedWorkspace(t)
	report := decode[eval.Report](t, "-C", dir, "eval", "--run", "control", "--per-query")
	want := 0.0
	if rank := slices.Index(decode[ranking](t, "-C", dir, "search", "whisk for eggs", "--run", "control").docs(), "whisk") + 1; rank > 0 {
		want = 1 / float64(rank)
	}
	if got, found := report.Systems[0].PerQuery["whisk-4"]["MRR@10"]; !found || got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	contains(t, succeed(t, "-C", dir, "eval", "--baseline", "sft", "--format", "latex").stdout, `\caption{Results on dev, 24 queries}`, "10 beams", "W/T/L")
}

func TestExportedRunsScoreTheSame(t *testing.T) {
	// Three documents with one text have one BM25 score.
	data := copyOf(t, kitchen)
	file := filepath.Join(data, "corpus.jsonl")
	whisk, _, _ := strings.Cut(read(t, file), "\n")
	write(t, file, read(t, file)+strings.Replace(whisk, `"whisk"`, `"a"`, 1)+"\n"+strings.Replace(whisk, `"whisk"`, `"z"`, 1)+"\n")
	dir, out := workspace(t, data), filepath.Join(t.TempDir(), "new")
	succeed(t, "-C", dir, "train", "--run", "sft")

	ours := decode[eval.Report](t, "-C", dir, "eval", "--trec", out, "--per-query")
	again := decode[eval.Report](t, "score", kitchen+"/qrels/dev.tsv", out+"/sft.run", out+"/bm25.run", "--per-query", "--metrics", strings.Join(eval.Metrics, ","))
	for i, system := range ours.Systems {
		if other := again.Systems[i]; other.Name != system.Name || !reflect.DeepEqual(other.PerQuery, system.PerQuery) {
			t.Errorf("eval gives %+v, and score %+v", system, other)
		}
	}
	if got := ours.Systems[1].PerQuery["whisk-4"]["MRR@10"]; got != 0.5 {
		t.Errorf("the tie should go z, whisk, a, but MRR is %v", got)
	}
}

func TestChangedQueriesAreRankedAgain(t *testing.T) {
	data := copyOf(t, kitchen)
	dir := workspace(t, data)
	succeed(t, "-C", dir, "train", "--run", "sft")
	before := decode[eval.Report](t, "-C", dir, "eval", "--split", "test", "--per-query")

	file := filepath.Join(data, "queries.tsv")
	const text = "climbing orchid of mexico" // vanilla-6's, so whisk-6 should now rank as that does
	write(t, file, strings.Replace(read(t, file), "smooth a lumpy sauce", text, 1))
	out := t.TempDir()
	after := decode[eval.Report](t, "-C", dir, "eval", "--split", "test", "--per-query", "--trec", out)
	if was, is := before.Systems[1].PerQuery["whisk-6"]["MRR@10"], after.Systems[1].PerQuery["whisk-6"]["MRR@10"]; was != 1 || is == 1 {
		t.Errorf("BM25's MRR went from %v to %v", was, is)
	}
	rankings, err := eval.ReadRun(filepath.Join(out, "sft.run"))
	ok(t, err)
	if !slices.EqualFunc(rankings["whisk-6"], rankings["vanilla-6"], func(a, b eval.Hit) bool { return a.Doc == b.Doc }) {
		t.Errorf("one text has two rankings: %v and %v", rankings["whisk-6"], rankings["vanilla-6"])
	}
}

func TestEvalWarnsOfQrelsThatHaveGoneWrong(t *testing.T) {
	data := copyOf(t, kitchen)
	dir := workspace(t, data)
	write(t, data+"/qrels/dev.tsv", strings.Replace(read(t, data, "qrels/dev.tsv"), "\twhisk\t", "\twhisk.\t", 1))
	contains(t, succeed(t, "-C", dir, "eval").stderr, `counted as missed: 1 ("whisk." for query "whisk-4")`)
}

func TestScore(t *testing.T) {
	dir := t.TempDir()
	qrels := write(t, dir+"/qrels", "q1 0 a 2\nq2 0 b 1\n")
	half := write(t, dir+"/half.run", "q1 Q0 a 1 9 x\n")
	whole := write(t, dir+"/whole.run", "q2 Q0 b 1 9 x\nq1 Q0 c 1 9 x\nq1 Q0 a 2 8 x\n")

	report := decode[eval.Report](t, "score", qrels, half, whole, "--baseline", "half")
	if s := report.Systems[0]; s.Name != "half" || s.Queries != 2 || s.Absent != 1 || s.Metrics["MRR@10"] != 0.5 {
		t.Errorf("%+v", s)
	}
	if c := report.Comparisons[0]; c.Wins != 1 || c.Losses != 1 || c.Delta != 0.25 {
		t.Errorf("paired by id, q1 loses 0.5 and q2 wins 1: %+v", c)
	}
	if s := decode[eval.Report](t, "score", qrels, whole, "--level", "2", "--metrics", "mrr").Systems[0]; len(s.Metrics) != 1 || s.Metrics["MRR"] != 0.25 {
		t.Errorf("%+v", s)
	}
	twin := write(t, dir+"/other/half.run", "q1 Q0 a 1 9 x\n")
	if got := names(decode[eval.Report](t, "score", qrels, half, twin)); !slices.Equal(got, []string{half, twin}) {
		t.Error(got)
	}
}

func TestScoreGivesTrecEvalsValues(t *testing.T) {
	const dir = "../../../shared/data/trec_eval/"
	if _, err := os.Stat(dir); err != nil {
		t.Skip("../shared/data/trec_eval is absent")
	}
	metrics := map[string]string{"map": "MAP", "P_10": "P@10", "recall_5": "R@5", "recall_10": "R@10", "ndcg_cut_10": "nDCG@10"}
	system := decode[eval.Report](t, "score", dir+"qrels.rel_level", dir+"results.test", "--level", "2", "--per-query").Systems[0]
	compared := 0
	for line := range strings.Lines(read(t, dir, "out.test.aql")) {
		if f := strings.Fields(line); metrics[f[0]] != "" && f[1] != "all" {
			want, err := strconv.ParseFloat(f[2], 64)
			ok(t, err)
			compared++
			if math.Abs(system.PerQuery[f[1]][metrics[f[0]]]-want) > 0.0001 {
				t.Errorf("want %s, got %v", line, system.PerQuery[f[1]])
			}
		}
	}
	if compared == 0 {
		t.Error("nothing was compared")
	}
}
