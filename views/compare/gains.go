package compare

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"ddro/views/layout"
	"ddro/views/theme"
)

// gainsAxis is the width of the chart's axis and its labels.
const gainsAxis = 8

// changed lists the queries on which the systems differ, from the greatest gain to the greatest loss.
func (s *study) changed() []outcome {
	all := s.slices[0]
	return slices.Concat(s.outcomes[:all.wins], s.outcomes[len(s.outcomes)-all.losses:])
}

// drawGains gives each query that changed a bar: up for a gain, down for a loss.
func (p *Pane) drawGains(w, h int) []string {
	changed, all := p.study.changed(), p.study.slices[0]
	if len(changed) == 0 || h < 4 {
		return layout.Empty(w, h, "They tie on every query.", "`m` picks another metric.")
	}
	p.gainsWidth = w - gainsAxis
	half := (h - 1) / 2
	most := max(changed[0].gain(), -changed[len(changed)-1].gain())
	at := -1
	if o, ok := p.chosenOutcome(); ok {
		at = slices.IndexFunc(changed, func(c outcome) bool { return c.Index == o.Index })
	}
	lines := make([]strings.Builder, 2*half)
	for y := range lines {
		label := map[int]string{0: layout.Delta(most) + " ┤", half - 1: "0 ┤", 2*half - 1: layout.Delta(-most) + " ┤"}[y]
		lines[y].WriteString(theme.Dim.Paint(layout.FitRight(cmp.Or(label, "│"), gainsAxis)))
	}
	for x := range p.gainsWidth {
		first, end := x*len(changed)/p.gainsWidth, (x+1)*len(changed)/p.gainsWidth
		gain := changed[first].gain()
		style := theme.Good
		if gain < 0 {
			style = theme.Bad
		}
		if at >= first && at < max(end, first+1) {
			style = theme.Accent
		}
		for y := range lines {
			lines[y].WriteString(style.Paint(barCell(gain/most*float64(half), half-1-y)))
		}
	}
	drawn := make([]string, len(lines))
	for y := range lines {
		drawn[y] = lines[y].String()
	}
	ties := len(all.outcomes) - len(changed)
	return append(drawn, layout.Spread(theme.Good.Paint("↑ "+layout.Count(all.wins)+" won")+theme.Dim.Paint(" · "+layout.Count(ties)+" tied, not drawn"),
		theme.Bad.Paint("↓ "+layout.Count(all.losses)+" lost"), w))
}

// barCell draws the part of a bar, some rows high or deep, that lies in a row: 0 is the first above the axis.
func barCell(height float64, row int) string {
	glyphs := [3]string{" ", "▖", "▌"}
	if height < 0 {
		height, row, glyphs[1] = -height, -row-1, "▘"
	}
	if row < 0 {
		return " "
	}
	return glyphs[int(min(max(math.Ceil(2*height)-float64(2*row), 0), 2))]
}

// chooseGain puts the queries' cursor on the one whose bar is at column x.
func (p *Pane) chooseGain(x int) {
	changed := p.study.changed()
	x -= gainsAxis
	if len(changed) == 0 || x < 0 || x >= p.gainsWidth {
		return
	}
	p.slice = ""
	p.list()
	wanted := changed[x*len(changed)/p.gainsWidth]
	p.cursors[queriesBox].Index = slices.IndexFunc(p.study.listed, func(o outcome) bool { return o.Index == wanted.Index })
}

func (p *Pane) chosenOutcome() (outcome, bool) {
	if p.study == nil || len(p.study.listed) == 0 {
		return outcome{}, false
	}
	return p.study.listed[min(p.cursors[queriesBox].Index, len(p.study.listed)-1)], true
}
