package compare

import (
	"fmt"

	"ddro/internal/table"
	"ddro/views/layout"
	"ddro/views/theme"
)

func (p *Pane) sideTitle(side int) string {
	name := p.study.pair[side].System
	return p.world.Ink(name).Paint(layout.Cut(table.Plain(name), 8))
}

// sliceName shows which slice the queries are from.
func (p *Pane) sliceName(s slice) string {
	switch {
	case s.name == p.slice:
		return theme.Accent.Strong(s.name)
	case len(s.outcomes) == 0:
		return theme.Dim.Paint(s.name)
	}
	return s.name
}

func (p *Pane) drawSlices(w, h int) []string {
	t := layout.NewTable(w-2, layout.Column{Width: 6, Flex: true}, layout.Column{Title: "n", Width: len(layout.Count(len(p.study.outcomes))), Right: true},
		layout.Column{Title: p.sideTitle(baseline), Width: 5, Right: true, Spare: 3}, layout.Column{Title: p.sideTitle(system), Width: 5, Right: true, Spare: 1},
		layout.Column{Title: "Δ", Width: 5, Right: true}, layout.Column{Title: "W/T/L", Width: 12, Right: true, Spare: 4})
	header := t.Row("", theme.Dim.Paint("n"), p.sideTitle(baseline), p.sideTitle(system), theme.Dim.Paint("Δ"), theme.Dim.Paint("W/T/L"))
	return append([]string{"  " + header}, p.cursors[slicesBox].Lines(w, h-1, len(p.study.slices), p.Focused == slicesBox, func(i int) string {
		s := p.study.slices[i]
		n := len(s.outcomes)
		if n == 0 {
			return t.Row(p.sliceName(s), theme.Dim.Paint("0"))
		}
		return t.Row(p.sliceName(s), layout.Count(n), layout.Metric(s.means[baseline]), layout.Metric(s.means[system]),
			delta(s.means[system]-s.means[baseline]), fmt.Sprintf("%d/%d/%d", s.wins, n-s.wins-s.losses, s.losses))
	})...)
}
