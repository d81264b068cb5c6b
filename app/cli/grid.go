package cli

import (
	"regexp"
	"slices"
	"strings"

	"ddro/engine/config"
)

const seedKey = "seed"

// shapesNoRun matches the settings whose every value gives the same run.
var shapesNoRun = regexp.MustCompile(`^((data|search|tui|slurm)\..*|device|threads|precision|train\.(micro_batch|checkpoint_seconds))$`)

// A grid is the values that tune tries. Each axis is a list of assignments to one setting.
type grid struct {
	trials, controls [][]string
	seeds            []string
}

// parseGrid reads axes such as "ddro.beta=0.1,0.4".
func parseGrid(axes []string) (g grid, err error) {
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
			return g, wrong("%q has no values: write key=a,b, as in ddro.negatives=4,8", axis)
		}
		if shapesNoRun.MatchString(key) {
			return g, wrong("every value of %s gives the same run, so there are no trials to compare: give one value at a time with --set, as to ddro eval", key)
		}
		if slices.Contains(keys, key) {
			return g, wrong("%s is given twice: list its values once, with commas", key)
		}
		switch keys = append(keys, key); {
		case key == seedKey:
			g.seeds = assignments
		case strings.HasPrefix(key, "control."):
			g.controls = append(g.controls, assignments)
		default:
			g.trials = append(g.trials, assignments)
		}
	}
	return g, nil
}

// A study of more runs than this is surely a slip.
const maxGrid = 1000

// check tries every point on the settings, so that a wrong one is refused before any run is made.
func (g grid) check(settings config.Config) error {
	axes := slices.Concat(g.trials, g.controls, [][]string{g.seeds})
	size := 1
	for _, axis := range axes {
		size *= max(1, len(axis))
		if size > maxGrid {
			return wrong("the grid has more than %d points: try it in parts", maxGrid)
		}
	}
	for _, point := range points(axes...) {
		if _, err := settings.With(point...); err != nil {
			return err
		}
	}
	return nil
}

// points gives every way to take one assignment from each axis that has any.
func points(axes ...[]string) [][]string {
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
