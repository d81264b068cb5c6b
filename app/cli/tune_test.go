package cli

import (
	"cmp"
	"errors"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ddro/engine"
	"ddro/engine/run"
	"ddro/eval"
)

type runList struct {
	Runs []struct {
		Name, ID, State string
		Steps           int
	}
}

func (l runList) String() string {
	var words []string
	for _, r := range l.Runs {
		words = append(words, r.Name+" "+r.State)
	}
	return strings.Join(words, ", ")
}

func TestTrainSkipsWhatIsDone(t *testing.T) {
	dir := workspace(t, kitchen)
	contains(t, decode[runList](t, "-C", dir, "train", "--run", "sft").String(), "sft done")
	contains(t, succeed(t, "-C", dir, "train", "--queue", "--json").stdout, `"runs": []`)
	r := succeed(t, "-C", dir, "train")
	contains(t, r.stderr, "ddro: starting on cpu fp32", "control: done in")
	if strings.Contains(r.stderr, "sft:") {
		t.Errorf("SFT was trained again:\n%s", r.stderr)
	}
	contains(t, r.stdout, "dev MRR@10", "\nsft      done")
	contains(t, succeed(t, "-C", dir, "train").stderr, "Already trained")
}

func TestTrainQueue(t *testing.T) {
	dir := workspace(t, kitchen)
	w, err := engine.Open(dir, engine.Options{})
	ok(t, err)
	_, err = w.Trial("ddro.beta=0.2")
	ok(t, errors.Join(err, w.Close()))
	if got := decode[runList](t, "-C", dir, "train", "--queue").String(); got != "sft done, beta-0.2 done" {
		t.Error(got)
	}
}

func TestTrainWarnsInPlainWords(t *testing.T) {
	r := succeed(t, "-C", trainedWorkspace(t), "train", "--run", "ddro", "--set", "ddro.anchor=0", "--set", "ddro.learning_rate=0.05")
	contains(t, r.stderr, "The relevant docid is losing probability")
	contains(t, r.stdout, "ddro is at its best at step 0")
}

// studied is what tune prints as JSON.
type studied struct {
	eval.Report
	Winner   string
	Settings []string
	Trials   []struct {
		Kind run.Kind
		Runs []struct{ Best, Last check }
	}
}

// learnable is a workspace in which SFT learns nothing and dev asks what train does, with one more word,
// so that a trial that learns is sure to win.
func learnable(t *testing.T) string {
	data := copyOf(t, kitchen)
	queries, row := read(t, data, "queries.tsv"), regexp.MustCompile(`(?m)^(\S+-\d)\t(.*)$`)
	_, rows, _ := strings.Cut(queries, "\n")
	write(t, data+"/queries.tsv", queries+row.ReplaceAllString(rows, "dev-$1\t$2 a"))
	write(t, data+"/qrels/dev.tsv", row.ReplaceAllString(read(t, data, "qrels/train.tsv"), "dev-$0"))
	return workspace(t, data, "model.start=random", "sft.learning_rate=1e-6", "sft.embedding_learning_rate=1e-5", "ddro.learning_rate=0.01")
}

func TestTuneWritesItsWinner(t *testing.T) {
	dir := learnable(t)
	s := decode[studied](t, "-C", dir, "tune", "--beta", "0.1,0.4", "--grid", "ddro.learning_rate=0.01,1e-12", "--control")
	want := []string{"sft", "control", "control-learning_rate-1e-12", "beta-0.1", "beta-0.1-learning_rate-1e-12", "ddro", "beta-0.4-learning_rate-1e-12"}
	if !slices.Equal(names(s.Report), want) || len(s.Comparisons) != 6 {
		t.Fatalf("got %v with %d comparisons, want %v", names(s.Report), len(s.Comparisons), want)
	}
	if drift := s.Trials[3].Runs[0].Last.KL; drift == nil || *drift <= 0 {
		t.Errorf("the drift is %v", drift)
	}
	winner := slices.MaxFunc(s.Systems[3:], func(a, b eval.System) int { return cmp.Compare(a.Metrics["MRR@10"], b.Metrics["MRR@10"]) })
	if s.Winner != winner.Name || !slices.Contains(s.Settings, "ddro.learning_rate=0.01") {
		t.Errorf("%s is best, but %s won with %v", winner.Name, s.Winner, s.Settings)
	}

	r := succeed(t, "-C", dir, "tune", "--beta", "0.1", "--write")
	contains(t, r.stdout, "Exploratory", "W/T/L", "Written to ddro.toml: ddro.beta=0.1")
	if r.stderr != "" {
		t.Errorf("a finished trial was trained again:\n%s", r.stderr)
	}
	contains(t, read(t, dir, "ddro.toml"), "# How strongly the policy is held to the reference.\nbeta = 0.1\n")
	if got := decode[eval.Report](t, "-C", dir, "eval", "--run", "ddro").Systems[0].Metrics; got["MRR@10"] != s.Systems[3].Metrics["MRR@10"] {
		t.Errorf("the winner did not become the ddro run: %v", got)
	}
}

func TestTuneWritesNothingWithoutAWinner(t *testing.T) {
	dir := trainedWorkspace(t)
	before := read(t, dir, "ddro.toml")
	contains(t, succeed(t, "-C", dir, "tune", "--grid", "ddro.learning_rate=1e-12", "--write").stdout, "did not improve on SFT", "no winner", "unchanged")
	if read(t, dir, "ddro.toml") != before {
		t.Error("ddro.toml was changed")
	}
}

func TestSeeds(t *testing.T) {
	dir := trainedWorkspace(t)
	s := decode[studied](t, "-C", dir, "tune", "--beta", "0.2,0.4", "--seeds", "0,1", "--grid", "control.learning_rate=2e-3,1e-3")
	if got, want := names(s.Report), []string{"sft", "control", "control-control.learning_rate-0.001", "beta-0.2", "ddro"}; !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}

	single := decode[eval.Report](t, "-C", dir, "eval", "--run", "beta-0.2,beta-0.2-seed-1,sft,sft-seed-1", "--per-query").Systems
	a, b := single[0].Metrics["MRR@10"], single[1].Metrics["MRR@10"]
	wins := 0
	for query := range single[0].PerQuery {
		value := func(i int) float64 { return single[i].PerQuery[query]["MRR@10"] }
		if value(0)+value(1) > value(2)+value(3)+1e-9 {
			wins++
		}
	}
	over := decode[eval.Report](t, "-C", dir, "eval", "--over-seeds", "--run", "beta-0.2", "--baseline", "sft-seed-1")
	for _, got := range []eval.System{s.Systems[3], over.Systems[0]} {
		if a == b || math.Abs(got.Metrics["MRR@10"]-(a+b)/2) > 1e-9 || math.Abs(got.Spread["MRR@10"]-math.Abs(a-b)/math.Sqrt2) > 1e-9 {
			t.Errorf("the seeds give %v and %v, but their row is %+v", a, b, got)
		}
	}
	for _, got := range []eval.Comparison{s.Comparisons[2], over.Comparisons[0]} {
		if got.System != "beta-0.2" || got.Baseline != "sft" || got.Wins != wins {
			t.Errorf("want %d wins, got %+v", wins, got)
		}
	}
}

func TestTuneShowsNoControlOfFewerSeeds(t *testing.T) {
	dir := trainedWorkspace(t)
	sweep := []string{"-C", dir, "tune", "--beta", "0.2", "--seeds", "0,1"}
	if got := names(decode[studied](t, sweep...).Report); !slices.Equal(got, []string{"sft", "beta-0.2"}) {
		t.Errorf("with a control of one seed, the rows are %v", got)
	}
	contains(t, succeed(t, sweep...).stdout, "means over 2 seeds", "add --control")
	succeed(t, "-C", dir, "train", "--set", "seed=1")
	if s := decode[studied](t, sweep...); len(s.Trials) != 3 || s.Trials[1].Kind != run.Control || len(s.Trials[1].Runs) != 2 {
		t.Errorf("with a control of both seeds, the rows are %v", names(s.Report))
	}
}

func TestTuneReportsOnlyTheWinnerOnTest(t *testing.T) {
	dir := learnable(t)
	sweep := []string{"-C", dir, "tune", "--beta", "0.1", "--grid", "ddro.learning_rate=1e-12,0.01", "--seeds", "0,1"}
	onDev := succeed(t, sweep...).stdout
	contains(t, onDev, "Best trial on dev: beta-0.1,", "ddro.learning_rate = 0.01 is at the edge of the grid, the highest tried")
	if strings.Contains(onDev, "beat") {
		t.Errorf("dev chose the winner, yet:\n%s", onDev)
	}

	sweep = append(sweep, "--report")
	s := decode[studied](t, sweep...)
	if s.Split != "test" || len(s.Trials) != 3 || s.Trials[1].Kind != run.Control || s.Systems[2].Name != "beta-0.1" {
		t.Fatalf("it scored %v on %s", names(s.Report), s.Split)
	}
	for _, system := range s.Systems {
		alone := decode[eval.Report](t, "-C", dir, "eval", "--split", "test", "--run", strings.Join(system.MeanOf, ",")).Systems
		if len(alone) != 2 || math.Abs(system.Metrics["MRR@10"]-(alone[0].Metrics["MRR@10"]+alone[1].Metrics["MRR@10"])/2) > 1e-9 {
			t.Errorf("%+v is not the mean of two seeds: %+v", system, alone)
		}
	}
	for i, c := range s.Comparisons {
		if c.Baseline != s.Systems[i].Name || math.Abs(c.Delta-(s.Systems[2].Metrics["MRR@10"]-s.Systems[i].Metrics["MRR@10"])) > 1e-9 {
			t.Errorf("the winner against %s is %+v", s.Systems[i].Name, c)
		}
	}
	contains(t, succeed(t, sweep...).stdout, "Results on test", "DDRO is the run beta-0.1, the best of 2 trials on dev", "means over 2 seeds", "edge of the grid")
}
