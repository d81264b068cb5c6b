package compare

import (
	"fmt"

	"ddro/internal/table"
	"ddro/views/layout"
	"ddro/views/systems"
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

func (p *Pane) drawCauses(w, h int) []string {
	s, j := p.study, p.diagnosing
	switch {
	case j.busy:
		return layout.Loading(w, h, "Explaining", j.progress.Done, j.progress.Total, "`x` cancels.")
	case s.causes != nil:
	case len(p.wantedCauses()) == 0:
		return layout.Empty(w, h, "Neither is a model.", "`r` picks one.")
	case j.err != nil:
		return layout.Failed(w, h, j.err, "`w` tries again.")
	default:
		return layout.Empty(w, h, "The beam or the model?", "`w` explains each miss.")
	}
	most := 1
	for _, cause := range s.causes {
		most = max(most, cause.misses[baseline], cause.misses[system])
	}
	digits := max(len(fmt.Sprint(most)), 3)
	bar := max((w-20)/2-digits-2, 0)
	t := layout.NewTable(w-2, layout.Column{Width: 9, Flex: true}, layout.Column{Width: digits + 1 + bar}, layout.Column{Width: digits + 1 + bar})
	titles := []string{""}
	for side, c := range s.pair {
		titles = append(titles, p.sideTitle(side))
		if layout.Width(p.sideTitle(side)) > t.Width(1) {
			titles[1+side] = layout.FitRight(p.world.Ink(c.System).Mark(), digits)
		}
	}
	return append([]string{"  " + t.Row(titles...)}, p.cursors[causesBox].Lines(w, h-1, len(s.causes), p.Focused == causesBox, func(i int) string {
		cells := []string{p.sliceName(s.causes[i])}
		for side, n := range s.causes[i].misses {
			name, text := s.pair[side].System, fmt.Sprintf("%*d ", digits, n)
			if !systems.Generative(p.world, name) {
				text = theme.Dim.Paint("  –")
			} else if n == 0 {
				text = theme.Dim.Paint(text)
			}
			cells = append(cells, text+p.world.Ink(name).Paint(layout.Bar(float64(n)/float64(most), bar)))
		}
		return t.Row(cells...)
	})...)
}
