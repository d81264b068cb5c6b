package eval

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"
)

// scoreCase returns the system for two files of testdata/scores, and its table.
func scoreCase(t *testing.T, qrelsName, runName string, order Order, options Options) (System, string) {
	t.Helper()
	qrels, run := must(ReadQrels("testdata/scores/"+qrelsName)), must(ReadRunBy("testdata/scores/"+runName, order))
	system := must(Score("s", run, qrels, options))
	system.Warnings = Warnings("s", run, qrels, options)
	var table bytes.Buffer
	if err := (Report{Systems: []System{system}}).Write(&table, "markdown"); err != nil {
		t.Fatal(err)
	}
	return system, table.String()
}

var shallow = Options{Metrics: []string{"MRR", "R@2"}}

func TestTRECAndJSONScoreAlike(t *testing.T) {
	for qrels, run := range map[string]string{"qrels.txt": "good.run", "qrels.json": "run.json"} {
		system, _ := scoreCase(t, qrels, run, ByEither, Options{Metrics: []string{"MRR", "nDCG@10"}})
		near(t, run+"'s MRR", system.Metrics["MRR"], 0.75, 0)
		near(t, run+"'s nDCG@10", system.Metrics["nDCG@10"], 0.8155, 5e-5)
	}
}

func TestMisleadingFiguresComeWithAWarning(t *testing.T) {
	if system, _ := scoreCase(t, "qrels.txt", "good.run", ByEither, shallow); len(system.Warnings) > 0 {
		t.Errorf("a sound run has the warnings %q", system.Warnings)
	}
	_, table := scoreCase(t, "qrels.txt", "other-ids.run", ByEither, shallow)
	contains(t, table, "No document that s ranks is judged", "doc-1", "d1")
	_, table = scoreCase(t, "all-zero.qrels", "good.run", ByEither, shallow)
	contains(t, table, "no document is relevant")
	_, table = scoreCase(t, "qrels.txt", "good.run", ByEither, Options{Metrics: []string{"Recall@100"}})
	contains(t, table, "shallower than the cut-off of 100", "below rank 2")
	contains(t, fmt.Sprint(Warnings("s", Run{"q": {{"a", 1}, {"b", 1}}}, Qrels{"q": {"a": 1}}, shallow)), "ranked by descending id")
}

func TestQueriesThatRetrieveThemselves(t *testing.T) {
	system, table := scoreCase(t, "qrels.txt", "self.run", ByEither, shallow)
	near(t, "MRR", system.Metrics["MRR"], 0.5, 0)
	contains(t, table, "For 2 of its 2 queries", "ignore-identical-ids")
	system, _ = scoreCase(t, "qrels.txt", "self.run", ByEither, Options{Metrics: []string{"MRR"}, IgnoreIdenticalIDs: true})
	near(t, "MRR without identical ids", system.Metrics["MRR"], 1, 0)
}

func TestADoubtfulOrderMustBeNamed(t *testing.T) {
	for name, c := range map[string]struct {
		cause string
		right Order
	}{"distances.run": {"as distances do", ByRank}, "whole-scores.run": {"may be scores or ranks", ByScore}} {
		_, err := ReadRun("testdata/scores/" + name)
		contains(t, fmt.Sprint(err), name, c.cause, "--order-by "+string(c.right))
		for _, by := range []Order{ByRank, ByScore} {
			first := must(ReadRunBy("testdata/scores/"+name, by))["q1"][0].Doc
			if (first == "d1") != (by == c.right) {
				t.Errorf("%s by %s starts with %s", name, by, first)
			}
		}
	}
}

func TestCranfieldsCodesBecomeGrades(t *testing.T) {
	path := filepath.Join(t.TempDir(), "cranqrel")
	if err := os.WriteFile(path, []byte("1 184 1 \n1 29 4 \n1 486 -1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, want := must(ReadQrels(path)), (Qrels{"1": {"184": 4, "29": 1, "486": 0}}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
