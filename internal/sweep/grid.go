package sweep

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"ddro/engine/config"
)

// SeedKey is the setting that repeats a trial.
const SeedKey = "seed"

// shapesNoRun matches the settings whose every value gives the same run.
var shapesNoRun = regexp.MustCompile(`^((data|search|tui|slurm)\..*|device|threads|precision|train\.(micro_batch|checkpoint_seconds))$`)

func isOfControl(key string) bool { return strings.HasPrefix(key, "control.") }

// A Grid is the values that a sweep tries. Each axis is a list of assignments to one setting.
type Grid struct {
	trials, controls [][]string
	seeds            []string
}

// ParseGrid reads axes such as "ddro.beta=0.1,0.4".
func ParseGrid(axes []string) (g Grid, err error) {
	var keys []string
	for _, axis := range axes {
		key, values, _ := strings.Cut(axis, "=")
		key = strings.ToLower(strings.TrimSpace(key))
		var assignments []string
		for value := range strings.SplitSeq(values, ",") {
			value = strings.TrimSpace(value)
			if value != "" {
				assignments = append(assignments, key+"="+value)
			}
		}
		if len(assignments) == 0 {
			return g, fmt.Errorf("%q has no values: write key=a,b, as in ddro.negatives=4,8", axis)
		}
		if shapesNoRun.MatchString(key) {
			return g, fmt.Errorf("every value of %s gives the same run, so there are no trials to compare: give one value at a time with --set, as to ddro eval", key)
		}
		if slices.Contains(keys, key) {
			return g, fmt.Errorf("%s is given twice: list its values once, with commas", key)
		}
		keys = append(keys, key)
		switch {
		case key == SeedKey:
			g.seeds = assignments
		case isOfControl(key):
			g.controls = append(g.controls, assignments)
		default:
			g.trials = append(g.trials, assignments)
		}
	}
	return g, nil
}

// A grid of more points than this is taken for a mistake.
const maxGrid = 1000

// Check tries every point on the settings, so that a wrong one is refused before any run is made.
func (g Grid) Check(settings config.Config) error {
	axes := slices.Concat(g.trials, g.controls, [][]string{g.seeds})
	size := 1
	for _, axis := range axes {
		size *= max(1, len(axis))
		if size > maxGrid {
			return fmt.Errorf("the grid has more than %d points: try it in parts", maxGrid)
		}
	}
	for _, point := range Points(axes...) {
		if _, err := settings.With(point...); err != nil {
			return err
		}
	}
	return nil
}

// Points gives every way to take one assignment from each axis that has any. The last axis changes fastest.
func Points(axes ...[]string) [][]string {
	all := [][]string{{}}
	for _, axis := range axes {
		if len(axis) == 0 {
			continue
		}
		var next [][]string
		for _, point := range all {
			for _, assignment := range axis {
				next = append(next, append(slices.Clone(point), assignment))
			}
		}
		all = next
	}
	return all
}
