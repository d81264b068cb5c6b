package ranking

import (
	"fmt"
	"slices"

	"ddro/engine/config"
	"ddro/engine/search"
	"ddro/views"
)

var widths = []config.Beams{1, 2, 3, 5, 10, 15, 20, 30, 50, 100, 200, 500, config.MaxBeams, config.Exact}

// BeamKeys binds the keys that change the beam width, which current gives as 0 while there is none.
func BeamKeys(current func() config.Beams, set func(config.Beams) views.Intent) []views.Binding {
	when := func() bool { return current() != 0 }
	return []views.Binding{
		{Keys: []string{"<", ">"}, Help: "a narrower or wider beam", Hint: "beams", When: when, Do: func(key string) views.Intent {
			now := current()
			at := len(widths) - 1
			if now != config.Exact {
				at = slices.IndexFunc(widths, func(width config.Beams) bool { return width >= now })
			}
			if key == "<" {
				at--
			} else if widths[at] == now {
				at++
			}
			return set(widths[max(0, min(len(widths)-1, at))])
		}},
		{Keys: []string{"E"}, Help: "exact search, or back to the run's own beam width", When: when, Do: func(string) views.Intent {
			if current() == config.Exact {
				return set(0)
			}
			return set(config.Exact)
		}},
	}
}

// DescribeSearch says how a search was made, as "10 beams".
func DescribeSearch(o search.Options) string {
	text := o.Beams.String() + " beams"
	switch o.Beams {
	case config.Exact:
		text = "exact search"
	case 1:
		text = "1 beam"
	}
	if o.LengthPenalty != 0 {
		text += fmt.Sprintf(" · length penalty %g", o.LengthPenalty)
	}
	return text
}
