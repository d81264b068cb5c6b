package eval

import (
	"encoding/json"
	"reflect"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

func system(name string, values ...float64) System {
	s := System{Name: name, Queries: len(values), Metrics: map[string]float64{}, PerQuery: map[string]map[string]float64{}}
	for i, value := range values {
		s.PerQuery[strconv.Itoa(i)] = map[string]float64{"MRR@10": value}
		s.Metrics["MRR@10"] += value / float64(len(values))
	}
	return s
}

func compare(baseline, other System) Comparison {
	return Compare(baseline, []System{other}, "MRR@10")[0]
}

var (
	sft     = system("sft", 1, .5, 0, .25, 1, .2, 0, .5, 1, .125)
	better  = system("better", 1, 1, .5, .5, 1, .25, .2, 1, 1, .1)
	similar = system("similar", .5, .5, 0, .2, 1, 0, 0, 1, .5, .125)
	perfect = system("perfect", 1, 1, 1, 1, 1, 1, 1, 1, 1, 1)
)

// The expected values are those of ttest_rel and its confidence_interval in SciPy 1.17.1.
func TestCompareMatchesSciPy(t *testing.T) {
	var sevenths, elevenths []float64
	for i := range 100_000 {
		sevenths, elevenths = append(sevenths, float64(i%7)/7), append(elevenths, float64(i%11)/11*.946)
	}
	for _, c := range []struct {
		baseline, other     System
		delta, low, high, p float64
	}{
		{sft, better, 0.1975, 0.03479889023182678, 0.3602011097681732, 0.022624654322279752},
		{sft, similar, -0.075, -0.2796040251653566, 0.12960402516535657, 0.42842383359995867},
		{sft, perfect, 0.5425, 0.24802709511139243, 0.8369729048886075, 0.0024205345266081067},
		{system("a", 0, .5), system("two", 1, .75), 0.625, -4.13982677606551, 5.38982677606551, 0.34404173924526144},
		{system("a", sevenths...), system("many", elevenths...), 0.001431414285755661, -0.0010134319368446335, 0.00387626050827316, 0.25116200491009033},
	} {
		got := compare(c.baseline, c.other)
		near(t, c.other.Name+" Δ", got.Delta, c.delta, 1e-9)
		near(t, c.other.Name+" low", got.Low, c.low, 1e-9)
		near(t, c.other.Name+" high", got.High, c.high, 1e-9)
		near(t, c.other.Name+" p", got.P, c.p, 1e-9)
	}
}

func TestHolm(t *testing.T) {
	comparisons := []Comparison{{P: .01}, {P: .04}, {P: .03}, {P: .005}, {P: .6}, {P: .7}}
	holm(comparisons)
	for i, want := range []float64{.05, .12, .12, .03, 1, 1} {
		near(t, "p", comparisons[i].PHolm, want, 1e-12)
	}
}

func TestVerdicts(t *testing.T) {
	for want, c := range map[string]Comparison{
		"better beats sft: MRR@10 +0.198, p = 0.023":                                         compare(sft, better),
		"better beats sft: MRR@10 +0.198, p = 0.045 after Holm's correction":                 Compare(sft, []System{better, similar}, "mrr@10")[0],
		"better does not clearly beat sft: MRR@10 +0.198, p = 0.068 after Holm's correction": Compare(sft, []System{better, similar, similar}, "MRR@10")[0],
		"sft is worse than better: MRR@10 −0.198, p = 0.023":                                 compare(better, sft),
		"similar does not beat sft: MRR@10 −0.075, p = 0.43":                                 compare(sft, similar),
		"sft does not beat sft: MRR@10 is the same on every query":                           compare(sft, sft),
		"b cannot be tested against a on one query: MRR@10 +1.000":                           compare(system("a", 0), system("b", 1)),
		"b cannot be compared with a: no query has MRR@10 for both":                          compare(system("a", 0), system("b")),
		"b does not clearly beat a: MRR@10 +0.100, p = 0.25":                                 compare(system("a", .1, .2, .7), system("b", .2, .3, .8)),
		"b beats a: MAP +0.500, p < 0.001":                                                   {System: "b", Baseline: "a", Metric: "MAP", Delta: .5, Wins: 50},
	} {
		if got := c.Verdict(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestQueriesArePairedByID(t *testing.T) {
	qrels := Qrels{"1": {"a": 1}, "2": {"a": 1}, "3": {"a": 1}}
	score := func(content string) System {
		return must(Score("s", must(ReadRun(save(t, content))), qrels, Options{}))
	}
	c := compare(score("1 a 1\n2 b 1\n3 b 1\n3 a 2\n"), score("3 a 1\n2 b 1\n1 a 1\n"))
	if c.Wins != 1 || c.Ties != 2 || c.Losses != 0 {
		t.Errorf("got %+v", c)
	}
}

func TestComparisonsAreFiniteAndSymmetric(t *testing.T) {
	values := rapid.SliceOfN(rapid.SampledFrom([]float64{0, .1, .2, 1. / 3, .5, 1}), 0, 6)
	rapid.Check(t, func(t *rapid.T) {
		a, b := system("s", values.Draw(t, "a")...), system("s", values.Draw(t, "b")...)
		c, mirror := compare(a, b), compare(b, a)
		if _, err := json.Marshal(c); err != nil {
			t.Fatal(err)
		}
		if c.P <= 0 || c.P > 1 || c.Low > c.Delta || c.Delta > c.High || c.pairs() != min(a.Queries, b.Queries) {
			t.Fatalf("got %+v", c)
		}
		if c.Low < c.High && (c.P < alpha) != (c.Low > 0 || c.High < 0) {
			t.Fatalf("p and the interval disagree: %+v", c)
		}
		mirror.Delta, mirror.Low, mirror.High, mirror.Wins, mirror.Losses = -mirror.Delta, -mirror.High, -mirror.Low, mirror.Losses, mirror.Wins
		if !reflect.DeepEqual(c, mirror) {
			t.Fatalf("%+v is not %+v", c, mirror)
		}
	})
}
