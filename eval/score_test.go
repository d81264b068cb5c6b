package eval

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func TestScoresMatchTrecEval(t *testing.T) {
	const folder = "../../shared/data/trec_eval"
	if _, err := os.Stat(folder); err != nil {
		t.Skip("../shared/data/trec_eval is absent")
	}
	ours := map[string]string{"map": "MAP", "recip_rank": "MRR", "ndcg": "nDCG"}
	for _, k := range []string{"5", "10", "15", "20", "30", "100", "200", "500", "1000"} {
		ours["P_"+k], ours["recall_"+k], ours["ndcg_cut_"+k], ours["map_cut_"+k] = "P@"+k, "R@"+k, "nDCG@"+k, "MAP@"+k
	}
	ours["success_1"], ours["success_5"], ours["success_10"] = "Hits@1", "Hits@5", "Hits@10"
	names := []string{"MRR@10"}
	for theirs := range ours {
		names = append(names, theirs)
	}
	for _, c := range []struct {
		out, qrels, run string
		level, absent   int
	}{
		{"out.test.aq", "qrels.test", "results.test", 0, 0},
		{"out.test.aqc", "qrels.test", "results.trunc", 0, 1},
		{"out.test.aql", "qrels.rel_level", "results.test", 2, 0},
	} {
		t.Run(c.out, func(t *testing.T) {
			run, qrels := must(ReadRun(filepath.Join(folder, c.run))), must(ReadQrels(filepath.Join(folder, c.qrels)))
			system := must(Score("nist", run, qrels, Options{Level: c.level, Metrics: names}))
			if system.Queries != 3 || system.Absent != c.absent {
				t.Errorf("%d queries, %d absent", system.Queries, system.Absent)
			}
			checked := 0
			for line := range strings.Lines(string(must(os.ReadFile(filepath.Join(folder, c.out))))) {
				fields := strings.Fields(line)
				name, ok := ours[fields[0]]
				if !ok {
					continue
				}
				values := system.PerQuery[fields[1]]
				if fields[1] == "all" {
					values = system.Metrics
				}
				if got, ok := values[name]; !ok || fmt.Sprintf("%.4f", got) != fields[2] {
					t.Errorf("%s of %s = %v, trec_eval has %s", name, fields[1], got, fields[2])
				}
				if name == "MRR" && fields[1] != "all" {
					want := must(strconv.ParseFloat(fields[2], 64))
					if want < 0.1 {
						want = 0
					}
					near(t, "MRR@10 of "+fields[1], values["MRR@10"], want, 5e-5)
				}
				checked++
			}
			if want := 4 * len(ours); checked != want {
				t.Errorf("checked %d values, want %d", checked, want)
			}
		})
	}
}

func TestWorkedExample(t *testing.T) {
	qrels := Qrels{"q": {"a": 2, "b": 1, "c": 1, "bad": -1, "no": 0}}
	run := Run{"q": {{"bad", 4}, {"b", 3}, {"unjudged", 2}, {"a", 1}}, "unjudged": {{"a", 1}}}
	gain := (1/math.Log2(3) + 2/math.Log2(5)) / (2 + 1/math.Log2(3) + 0.5)
	for level, wants := range map[int]map[string]float64{
		1: {"MRR@10": 0.5, "R@1": 0, "R@5": 2. / 3, "R@10": 2. / 3, "P@10": 0.2, "nDCG@10": gain, "MAP@10": (0.5 + 0.5) / 3},
		2: {"MRR@10": 0.25, "R@5": 1, "P@10": 0.1, "nDCG@10": gain, "MAP@10": 0.25},
		3: {"MRR@10": 0, "R@5": 0, "MAP@10": 0},
	} {
		system := must(Score("s", run, qrels, Options{Level: level}))
		for name, want := range wants {
			near(t, fmt.Sprint(name, " at level ", level), system.Metrics[name], want, 1e-12)
		}
	}
}

func TestAbsentQueriesScoreZeroAndAreCounted(t *testing.T) {
	qrels := Qrels{"1": {"a": 1}, "2": {"b": 1}}
	for _, run := range []Run{{"1": {{"a", 1}}}, {"1": {{"a", 1}}, "2": nil}} {
		system := must(Score("s", run, qrels, Options{Metrics: []string{"mrr", "MRR"}}))
		system.PerQuery = nil
		if got, want := string(must(json.Marshal(system))), `{"name":"s","queries":2,"absent":1,"metrics":{"MRR":0.5}}`; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTiesScoreAlikeBeforeAndAfterExport(t *testing.T) {
	qrels, run := Qrels{"q": {"a": 1}}, Run{"q": {{"a", 1}, {"c", 1}, {"b", 1}}}
	before := must(Score("s", run, qrels, Options{}))
	near(t, "MRR@10", before.Metrics["MRR@10"], 1./3, 0)
	var out bytes.Buffer
	if err := run.Write(&out, "s"); err != nil {
		t.Fatal(err)
	}
	if after := must(Score("s", must(ReadRun(save(t, out.String()))), qrels, Options{})); !reflect.DeepEqual(before, after) {
		t.Errorf("%v became %v", before, after)
	}
	if run["q"][0].Doc != "a" {
		t.Error("the caller's run was reordered")
	}
}

func TestScoreRefuses(t *testing.T) {
	qrels, run := Qrels{"q": {"a": 1}}, Run{"q": {{"a", 1}}}
	for want, c := range map[string]struct {
		run     Run
		qrels   Qrels
		options Options
	}{
		`unknown metric "F1"`:   {run, qrels, Options{Metrics: []string{"F1"}}},
		`"P" needs a cut-off`:   {run, qrels, Options{Metrics: []string{"P"}}},
		`"R@0" needs a cut-off`: {run, qrels, Options{Metrics: []string{"R@0"}}},
		"grade is -1":           {run, qrels, Options{Level: -1}},
		"no judged queries":     {run, nil, Options{}},
		"same split":            {Run{"other": {{"a", 1}}}, qrels, Options{}},
		"ranked twice":          {Run{"q": {{"a", 2}, {"a", 1}}}, qrels, Options{}},
		"NaN":                   {Run{"q": {{"a", math.NaN()}}}, qrels, Options{}},
	} {
		_, err := Score("s", c.run, c.qrels, c.options)
		contains(t, fmt.Sprint(err), want)
	}
}

func TestNoOrderBeatsTheOrderOfTheGrades(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		grades := rapid.MapOfN(rapid.StringMatching(`[a-z]`), rapid.IntRange(-1, 3), 1, 20).Draw(t, "grades")
		var ideal, drawn []Hit
		for doc, grade := range grades {
			ideal = append(ideal, Hit{doc, float64(grade)})
		}
		slices.SortFunc(ideal, byRank)
		for _, hit := range ideal {
			drawn = append(drawn, Hit{hit.Doc, rapid.Float64().Draw(t, "score")})
		}
		best := must(Score("s", Run{"q": ideal}, Qrels{"q": grades}, Options{})).Metrics
		for name, value := range must(Score("s", Run{"q": drawn}, Qrels{"q": grades}, Options{})).Metrics {
			if !(0 <= value && value <= best[name]+1e-12 && best[name] <= 1) {
				t.Fatalf("%s is %v, and at best %v", name, value, best[name])
			}
		}
		if ideal[0].Score > 0 && (best["nDCG@10"] != 1 || best["MRR@10"] != 1) {
			t.Fatalf("the ideal order scores %v", best)
		}
	})
}

// largeRun has 1,000 queries of 1,000 hits.
func largeRun() (Run, Qrels) {
	run, qrels := Run{}, Qrels{}
	for q := range 1000 {
		query := strconv.Itoa(q)
		qrels[query] = map[string]int{"D" + query: 1}
		for d := range 1000 {
			run[query] = append(run[query], Hit{"D" + strconv.Itoa(d), -float64(d) / 7})
		}
	}
	return run, qrels
}

func BenchmarkScoreMillionHits(b *testing.B) {
	run, qrels := largeRun()
	for b.Loop() {
		must(Score("s", run, qrels, Options{}))
	}
}

func BenchmarkReadMillionHits(b *testing.B) {
	run, _ := largeRun()
	var out bytes.Buffer
	if err := run.Write(&out, "s"); err != nil {
		b.Fatal(err)
	}
	path := save(b, out.String())
	for b.Loop() {
		must(ReadRun(path))
	}
}
