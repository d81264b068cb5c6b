package sizing

import (
	"fmt"
	"math"
	"slices"

	"ddro/engine/config"
)

// Each stage keeps at least this many steps.
const fewestSteps = 8

var narrowerWidths = []int{384, 256, 192, 128, 64}

// withinBudget gives the best settings that fit the memory and the minutes. A start from the content
// owes more to its width than to its steps, so at each width the steps give way first.
func (s survey) withinBudget(c config.Config, r Request) (config.Config, error) {
	widths := []int{c.Model.Width}
	for _, width := range narrowerWidths {
		if width < c.Model.Width && width%c.Model.Heads == 0 && !assigns(r.Set, "model.width") {
			widths = append(widths, width)
		}
	}
	// What the system and the user's other programs need is left to them.
	fits := func(width int) bool {
		narrow := c
		narrow.Model.Width = width
		return s.estimate(narrow, r.Machine).Bytes <= r.Machine.Bytes*2/3
	}
	if first := slices.IndexFunc(widths, fits); first > 0 {
		widths = widths[first:]
	}

	_, sftSteps, _, ddroSteps := s.work(c)
	for _, width := range widths {
		c.Model.Width = width
		for share, shorter := 1.0, c; ; {
			if r.Minutes == 0 || s.estimate(shorter, r.Machine).Seconds <= 60*r.Minutes {
				return shorter, nil
			}
			share *= 0.8
			if share*max(sftSteps, ddroSteps) < fewestSteps {
				break
			}
			shorter = shortened(c, r.Set, share*sftSteps, share*ddroSteps)
		}
	}
	least := shortened(c, r.Set, 0, 0)
	seconds := s.estimate(least, r.Machine).Seconds
	if seconds > 60*r.Minutes {
		return c, fmt.Errorf("--minutes %g is too few: the smallest settings for this collection need about %g", r.Minutes, math.Ceil(seconds/6)/10)
	}
	return least, nil
}

// shortened sets the steps of both stages, and checks on dev less often, but for what the user has set.
func shortened(c config.Config, set []string, sftSteps, ddroSteps float64) config.Config {
	if !assigns(set, "sft.steps") {
		c.SFT.Steps = max(fewestSteps, int(sftSteps))
	}
	if !assigns(set, "ddro.steps") {
		c.DDRO.Steps = max(fewestSteps, int(ddroSteps))
	}
	if !assigns(set, "train.dev_checks") {
		c.Train.DevChecks = min(c.Train.DevChecks, max(1, int(max(sftSteps, ddroSteps))/fewestSteps))
	}
	return c
}
