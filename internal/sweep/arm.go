package sweep

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"ddro/engine/config"
	"ddro/engine/run"
)

// An Arm is one row of a sweep's table: the runs that differ in nothing but their seed. It has at least one.
type Arm struct {
	Name string // unique in its table
	Runs []*run.History
}

// Kind is that of the arm's runs.
func (a Arm) Kind() run.Kind { return a.Runs[0].Run.Kind }

// Settings are those of the arm's first run.
func (a Arm) Settings() config.Config { return a.Runs[0].Run.Settings }

// Finished reports whether every seed has been trained to the end.
func (a Arm) Finished() bool {
	return !slices.ContainsFunc(a.Runs, func(h *run.History) bool { return h.State != run.Done })
}

// Counted returns the runs behind the arm's figures: the finished ones, or if there are none, those
// that have had a dev check so far.
func (a Arm) Counted() []*run.History {
	var checked, finished []*run.History
	for _, h := range a.Runs {
		if _, ok := h.Best(); !ok {
			continue
		}
		checked = append(checked, h)
		if h.State == run.Done {
			finished = append(finished, h)
		}
	}
	if len(finished) > 0 {
		return finished
	}
	return checked
}

// Outcome is what an arm's dev checks of MRR@10 come to.
type Outcome struct {
	Seeds             int     // 0 until there is a dev check
	Start, Best, Last float64 // means over the seeds
	Spread            float64 // the standard deviation of Best
	Drift             float64 // the mean KL at the last check
	BestSteps         []int   // one for each seed
	Unimproved        []int   // the seeds with which no check was above that of step 0
}

// Gain is how far the best check is above that of step 0, which is SFT on the same queries.
func (o Outcome) Gain() float64 { return o.Best - o.Start }

// Improved reports whether training improved on SFT with any seed.
func (o Outcome) Improved() bool { return len(o.Unimproved) < o.Seeds }

// Outcome sums up the counted runs.
func (a Arm) Outcome() Outcome {
	runs := a.Counted()
	o, n := Outcome{Seeds: len(runs)}, float64(len(runs))
	var bests []float64
	for _, h := range runs {
		start := h.Series[run.DevMRR][0]
		best, _ := h.Best()
		last, _ := h.Last(run.DevMRR)
		drift, _ := h.Last(run.DevKL)
		o.Start += start.Value / n
		o.Best += best.Value / n
		o.Last += last.Value / n
		o.Drift += drift.Value / n
		o.BestSteps = append(o.BestSteps, best.Step)
		bests = append(bests, best.Value)
		if h.Run.Parent != "" && best.Value <= start.Value {
			o.Unimproved = append(o.Unimproved, h.Run.Settings.Seed)
		}
	}
	if len(runs) > 1 {
		o.Spread = stat.StdDev(bests, nil)
	}
	return o
}

// UnimprovedNote names the seeds with which an arm did not improve on SFT, which its mean would hide.
// It is empty if there are none.
func (o Outcome) UnimprovedNote(name string) string {
	if len(o.Unimproved) == 0 {
		return ""
	}
	if !o.Improved() {
		return name + " did not improve on SFT: no dev check is above that of step 0. " + o.Advice()
	}
	seeds := make([]string, len(o.Unimproved))
	for i, seed := range o.Unimproved {
		seeds[i] = "seed " + strconv.Itoa(seed)
	}
	return fmt.Sprintf("%s did not improve on SFT with %d of %d seeds (%s).", name, len(seeds), o.Seeds, strings.Join(seeds, ", "))
}

// Advice says what to try where training has not improved on SFT.
func (o Outcome) Advice() string {
	const noise = 0.002
	switch {
	case o.Start > 1-noise:
		return "These dev queries leave nothing to gain."
	case o.Last < o.Start-noise:
		return "Try a lower rate, or a higher β."
	}
	return "Dev hardly moved: try a higher rate, or more steps."
}

// origins lists, sorted, the run and the seed that each of the arm's runs started from.
func (a Arm) origins() []string {
	ids := make([]string, len(a.Runs))
	for i, h := range a.Runs {
		ids[i] = h.Run.Parent + " " + strconv.Itoa(h.Run.Settings.Seed)
	}
	slices.Sort(ids)
	return ids
}
