package compare

import (
	"fmt"
	"slices"

	"ddro/engine/diagnosis"
	"ddro/views/layout"
	"ddro/views/systems"
	"ddro/views/theme"
)

// byCause gives a slice for each cause that either side's misses have, the system's commonest first.
func byCause(outcomes []outcome) []slice {
	causes := []slice{}
	for _, d := range diagnosis.Causes {
		s := newSlice(d.Name, outcomes, func(o outcome) bool { return o.has(baseline, d.Cause) || o.has(system, d.Cause) })
		s.cause = d
		for _, o := range s.outcomes {
			for side := range s.misses {
				if o.has(side, d.Cause) {
					s.misses[side]++
				}
			}
		}
		if len(s.outcomes) > 0 {
			causes = append(causes, s)
		}
	}
	slices.SortStableFunc(causes, func(a, b slice) int { return b.misses[system] - a.misses[system] })
	return causes
}

func (o outcome) has(side int, cause diagnosis.Cause) bool {
	return slices.Contains(o.misses[side].Causes, cause)
}

// explained gives the side whose miss a row explains: the system, unless only the baseline's has the
// cause that is listed, or any cause at all.
func (o outcome) explained(listed diagnosis.Cause) int {
	if o.misses[system].Causes == nil || o.has(baseline, listed) && !o.has(system, listed) {
		return baseline
	}
	return system
}

// cause names the listed cause of a row's miss, or else its most telling one, and counts the others.
func (p *Pane) cause(o outcome) string {
	listed := p.study.cause.Cause
	side := o.explained(listed)
	causes := o.misses[side].Causes
	if len(causes) == 0 {
		return ""
	}
	if !o.has(side, listed) {
		listed = causes[0]
	}
	text := p.world.Ink(p.study.pair[side].System).Tag(listed.Describe().Name)
	if len(causes) > 1 {
		text += theme.Dim.Paint(fmt.Sprintf(" +%d", len(causes)-1))
	}
	return text
}

// remedyLines stand beneath the queries of a cause.
func (s *study) remedyLines(w int) []string {
	if s.cause.Cause == "" {
		return nil
	}
	return append(layout.Advice(s.cause.Meaning, w), layout.Note(theme.Accent, "→", s.cause.Remedy, w)...)
}

func (p *Pane) drawCauses(w, h int) []string {
	s, j := p.study, p.diagnosing
	switch {
	case j.busy:
		return layout.Loading(w, h, "Explaining", j.progress.Done, j.progress.Total, "`x` cancels.")
	case s.causes != nil && len(s.causes) == 0:
		return layout.Empty(w, h, "Every answer is in the top ten.", "")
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
	bar := max((w-20)/2-digits, 0)
	counts := layout.Column{Width: digits + bar}
	t := layout.NewTable(w-2, layout.Column{Width: 9, Flex: true}, counts, counts)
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
			name, text := s.pair[side].System, fmt.Sprintf("%*d", digits, n)
			if !systems.Generative(p.world, name) {
				text = theme.Dim.Paint("  –")
			} else if n == 0 {
				text = theme.Dim.Paint(text)
			}
			if bar > 1 {
				text += " " + p.world.Ink(name).Paint(layout.Bar(float64(n)/float64(most), bar-1))
			}
			cells = append(cells, text)
		}
		return t.Row(cells...)
	})...)
}
