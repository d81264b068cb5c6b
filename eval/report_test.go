package eval

import (
	"encoding/csv"
	"io"
	"reflect"
	"strconv"
	"strings"
	"testing"
)

func written(t *testing.T, write func(io.Writer, string) error, format string) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out, format); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func report() Report {
	r := Report{Split: "dev", Systems: []System{sft, better, similar}}
	r.Systems[0].Step, r.Systems[0].Settings = new(300), "10 beams"
	r.Systems[1].Step, r.Systems[1].Settings = new(0), "10 beams"
	r.Systems[2].Absent = 2
	r.Comparisons = Compare(sft, r.Systems[1:], "MRR@10")
	return r
}

func TestReport(t *testing.T) {
	want := `Results on dev, 10 queries

system   best step  MRR@10  Δ MRR@10            95% CI  W/T/L      p
sft            300  0.4575
better           0  0.6550    +0.198  [+0.035, +0.360]  6/3/1  0.045
similar             0.3825    −0.075  [−0.280, +0.130]  1/5/4   0.43

Absent from similar, and scored as 0: 2 of 10 queries.
Search: 10 beams.
W/T/L counts queries won, tied and lost; p is from a two-sided paired t-test, with Holm's correction.
better beats sft: MRR@10 +0.198, p = 0.045 after Holm's correction.
similar does not beat sft: MRR@10 −0.075, p = 0.43.
`
	if got := written(t, report().Write, "text"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	contains(t, written(t, report().Write, "latex"), `\caption{Results on dev, 10 queries}`, `$\Delta$ MRR@10`, `$-0.075$`, "Search: 10 beams.")
}

func TestReportSaysWhatMakesFiguresUnlike(t *testing.T) {
	r := report()
	r.Pseudo = true
	r.Systems[0].Settings, r.Systems[1].Settings, r.Systems[2].Queries = "1 beam", "15 beams", 7
	for _, format := range []string{"text", "markdown", "latex"} {
		contains(t, written(t, r.Write, format), "Search settings differ: 1 beam (sft); 15 beams (better).",
			"not on real queries", "different queries: 10 pseudo-queries (sft, better); 7 pseudo-queries (similar).")
	}
}

func TestReportHasARowForEachBaseline(t *testing.T) {
	r := report()
	r.Comparisons = append(r.Comparisons, compare(similar, better))
	contains(t, written(t, r.Write, "text"), "against", "0.6550  sft, MRR@10", "0.6550  similar, MRR@10")
}

func TestMetricsStandInTheirDefaultOrder(t *testing.T) {
	r := Report{Systems: []System{must(Score("s", nil, Qrels{"q": {"a": 1}}, Options{}))}}
	if got := r.metrics(); !reflect.DeepEqual(got, Metrics) {
		t.Errorf("got %v", got)
	}
}

func TestCSVHasOneValueACell(t *testing.T) {
	records := must(csv.NewReader(strings.NewReader(written(t, report().Write, "csv"))).ReadAll())
	row := map[string]string{}
	for j, name := range records[0] {
		row[name] = records[3][j]
	}
	for name, want := range map[string]string{"system": "similar", "split": "dev", "queries": "10", "absent": "2", "baseline": "sft", "losses": "4"} {
		if row[name] != want {
			t.Errorf("%s is %q, want %q", name, row[name], want)
		}
	}
	near(t, "low", must(strconv.ParseFloat(row["low"], 64)), -0.2796040251653566, 1e-9)
}

func TestPerQueryTable(t *testing.T) {
	r := Report{Systems: []System{system("a", 1, .5), system("=b", .125)}}
	if got, want := written(t, r.WritePerQuery, "csv"), "query,system,MRR@10\n0,a,1\n0,'=b,0.125\n1,a,0.5\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
