package sweep

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"ddro/engine/config"
	"ddro/engine/run"
	"ddro/eval"
)

// made is a finished run whose dev checks, ten steps apart from step 0, are as given.
func made(id string, kind run.Kind, checks []float64, assignments ...string) *run.History {
	settings, err := config.Preset("tiny")
	if err == nil {
		settings, err = settings.With(slices.Concat([]string{"ddro.patience=0"}, assignments)...)
	}
	if err != nil {
		panic(err)
	}
	h := &run.History{Run: &run.Run{ID: id}, State: run.Done, Series: map[string][]run.Point{}, Total: 10 * (len(checks) - 1)}
	h.Run.Kind, h.Run.Settings = kind, settings
	if kind != run.SFT {
		h.Run.Parent = fmt.Sprint("sft", settings.Seed)
	}
	for i, value := range checks {
		h.Series[run.DevMRR] = append(h.Series[run.DevMRR], run.Point{Step: 10 * i, Value: value})
	}
	return h
}

func single(name string, kind run.Kind, checks []float64, assignments ...string) Arm {
	return Arm{name, []*run.History{made(name, kind, checks, assignments...)}}
}

// Seed 1's SFT is the better by 0.2.
var sft = Arm{"sft", []*run.History{made("sft0", run.SFT, []float64{.1, .5}, "seed=0"), made("sft1", run.SFT, []float64{.1, .7}, "seed=1")}}

func scored(values ...float64) eval.System {
	s := eval.System{Metrics: map[string]float64{}, PerQuery: map[string]map[string]float64{}}
	for i, value := range values {
		s.PerQuery[fmt.Sprint(i)] = map[string]float64{Metric: value}
		s.Metrics[Metric] += value / float64(len(values))
	}
	return s
}

func TestWinner(t *testing.T) {
	small, large := single("small", run.DDRO, []float64{.5, .52}), single("large", run.DDRO, []float64{.5, .55})
	unfinished := single("unfinished", run.DDRO, []float64{.5, .9})
	unfinished.Runs[0].State = run.Running
	for name, c := range map[string]struct {
		arms   []Arm
		scores Scores
		want   string
	}{
		"by its checks":              {[]Arm{small, large}, nil, "large"},
		"all of dev comes first":     {[]Arm{small, large}, Scores{"sft0": scored(.5), "small": scored(.6), "large": scored(.5)}, "small"},
		"only if all are measured":   {[]Arm{small, large}, Scores{"sft0": scored(.5), "small": scored(.6)}, "large"},
		"a lucky SFT is no gain":     {[]Arm{single("lucky", run.DDRO, []float64{.7, .71}, "seed=1"), small}, nil, "small"},
		"the last check breaks ties": {[]Arm{single("falls", run.DDRO, []float64{.5, .55, .1}), large}, nil, "large"},
		"none that only tied SFT":    {[]Arm{single("level", run.DDRO, []float64{.5, .5, .4})}, nil, ""},
		"none that is unfinished":    {[]Arm{unfinished}, nil, ""},
		"no control":                 {[]Arm{single("control", run.Control, []float64{.5, .9})}, nil, ""},
	} {
		if winner, _ := (Table{append([]Arm{sft}, c.arms...), c.scores}).Winner(); winner.Name != c.want {
			t.Errorf("%s: %q won, not %q", name, winner.Name, c.want)
		}
	}
}

func TestOutcomeNamesTheSeedThatDidNotImprove(t *testing.T) {
	o := Arm{"a", []*run.History{made("a0", run.DDRO, []float64{.5, .6}, "seed=0"), made("a1", run.DDRO, []float64{.7, .6}, "seed=1")}}.Outcome()
	if math.Abs(o.Gain()-.05) > 1e-12 || !slices.Equal(o.BestSteps, []int{10, 0}) || o.UnimprovedNote("a") != "a did not improve on SFT with 1 of 2 seeds (seed 1)." {
		t.Errorf("the outcome is %+v: %s", o, o.UnimprovedNote("a"))
	}
}

func TestAControlNeedsTheTrialsSeeds(t *testing.T) {
	both := func(name string, kind run.Kind, best float64, assignment string) Arm {
		return Arm{name, []*run.History{made(name+"0", kind, []float64{.5, best}, "seed=0", assignment), made(name+"1", kind, []float64{.7, best}, "seed=1", assignment)}}
	}
	trial := both("trial", run.DDRO, .8, "ddro.beta=0.123")
	table := Table{Arms: []Arm{sft, trial, single("one seed", run.Control, []float64{.5, .99}, "seed=0")}}
	if control, ok := table.NearestControl(trial); ok {
		t.Errorf("%s stands for two seeds", control.Name)
	}
	table.Arms = append(table.Arms, both("slow", run.Control, .72, "control.learning_rate=1e-6"), both("fast", run.Control, .75, "control.learning_rate=1e-2"))
	if control, _ := table.Control(trial); control.Name != "fast" {
		t.Errorf("the control is %q", control.Name)
	}
}

func TestEdges(t *testing.T) {
	for _, c := range []struct {
		chosen string
		others []string
		want   []Edge
	}{
		{"ddro.beta=0.1", []string{"ddro.beta=0.2", "ddro.beta=1"}, []Edge{{"ddro.beta", "0.1", "lowest"}}},
		{"ddro.beta=1", []string{"ddro.beta=0.2"}, []Edge{{"ddro.beta", "1", "highest"}}},
		{"ddro.beta=0.2", []string{"ddro.beta=0.1", "ddro.beta=1"}, nil},
		{"ddro.beta=0.2", nil, nil},
		{"ddro.beta=100", []string{"ddro.beta=1"}, nil},
		{"ddro.negatives=1", []string{"ddro.negatives=4"}, nil},
		{"ddro.negatives=2", []string{"ddro.negatives=4"}, []Edge{{"ddro.negatives", "2", "lowest"}}},
		{"ddro.anchor=0", []string{"ddro.anchor=1"}, nil},
		{"ddro.steps=50", []string{"ddro.steps=0"}, nil},
		{"ddro.objective=softmax", []string{"ddro.objective=pairwise"}, nil},
	} {
		var table Table
		for _, assignment := range append(c.others, c.chosen) {
			table.Arms = append(table.Arms, single(assignment, run.DDRO, []float64{.5, .6}, assignment))
		}
		if got := table.Edges(table.Arms[len(c.others)]); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s among %v has the edges %v", c.chosen, c.others, got)
		}
	}
}

func TestCompareAgreesWithEvalOnOneBaseline(t *testing.T) {
	values := rapid.SliceOfN(rapid.SampledFrom([]float64{0, .25, .5, 1}), 6, 6)
	rapid.Check(t, func(t *rapid.T) {
		base, a, b := scored(values.Draw(t, "base")...), scored(values.Draw(t, "a")...), scored(values.Draw(t, "b")...)
		if got, want := Compare(Pair{base, a}, Pair{base, b}), eval.Compare(base, []eval.System{a, b}, Metric); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}
