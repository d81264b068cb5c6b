package chart

import (
	"slices"
	"strings"

	"ddro/views/layout"
	"ddro/views/theme"
)

// drawLabels names the levels, as far right as there is room, and tags the lines' ends.
func (p plot) drawLabels() {
	for _, l := range p.Levels {
		for x := p.w - 1; x >= 0 && finite(l.Value); x-- {
			if p.label(x, p.rowOf(l.Value), " "+l.Label, l.Ink.Style) {
				break
			}
		}
	}
	for _, l := range p.Lines {
		if end, ok := l.Curve.At(p.To); ok && l.Tag != "" && finite(end.Value) {
			x, y := p.cellOf(min(end.Step, p.To)), p.rowOf(end.Value)
			left := x + 1 - layout.Width(l.Tag)
			for _, at := range [][2]int{{x + 2, y}, {left, y + 1}, {left, y - 1}, {left, y + 2}, {left, y - 2}} {
				if p.label(at[0], at[1], l.Tag, l.Ink.Style) {
					break
				}
			}
		}
	}
}

// label writes text from a cell on, if it would cover nothing but guides, and reports whether it did.
func (p plot) label(x, y int, text string, style theme.Style) bool {
	n := layout.Width(text)
	if x < 0 || x+n > p.w || y < 0 || y >= p.h {
		return false
	}
	if slices.ContainsFunc(p.cells[y*p.w+x:][:n], func(c cell) bool { return c.glyph != 0 && !strings.ContainsRune("┄┊│", c.glyph) }) {
		return false
	}
	p.write(x, y, text, style)
	return true
}
