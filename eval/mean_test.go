package eval

import (
	"math"
	"testing"
)

func seeded(name string, a, b float64) System {
	return System{
		Name: name, Queries: 2, Step: new(5), Metrics: map[string]float64{"MRR@10": (a + b) / 2},
		PerQuery: map[string]map[string]float64{"a": {"MRR@10": a}, "b": {"MRR@10": b}},
	}
}

func TestMeanOverSeeds(t *testing.T) {
	// The runs score 0.75, 0.5 and 0.25, whose sample deviation is 0.25.
	runs := []System{seeded("x", 1, 0.5), seeded("x-seed-1", 1, 0), seeded("x-seed-2", 0.25, 0.25)}
	mean := Mean("x", runs)
	for what, pair := range map[string][2]float64{
		"mean":    {mean.Metrics["MRR@10"], 0.5},
		"spread":  {mean.Spread["MRR@10"], 0.25},
		"query a": {mean.PerQuery["a"]["MRR@10"], 0.75},
		"query b": {mean.PerQuery["b"]["MRR@10"], 0.25},
		"input":   {runs[0].PerQuery["a"]["MRR@10"], 1},
	} {
		if math.Abs(pair[0]-pair[1]) > 1e-12 {
			t.Errorf("%s is %v, want %v", what, pair[0], pair[1])
		}
	}

	base := Mean("base", []System{seeded("base-seed-4", 0.75, 0)})
	r := Report{Systems: []System{base, mean}, Comparisons: Compare(base, []System{mean}, "MRR@10")}
	contains(t, written(t, r.Write, "text"), "base            5      1           0.3750", "3  0.5000 ± 0.2500    +0.125", "1/1/0", "means over seeds")
	contains(t, written(t, r.Write, "csv"), "search,seeds,MRR@10 sd,baseline", ",3,0.25,base,")
	contains(t, written(t, r.Write, "latex"), `\pm`)
}
