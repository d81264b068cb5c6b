package chart

import (
	"math"
	"strings"

	"ddro/views/layout"
	"ddro/views/theme"
)

// minGutter keeps the plots of charts that stand one above another in line.
const minGutter = 4

// plot is a chart being drawn in the terminal.
type plot struct {
	Chart
	grid
	axis   grid // the row under the grid
	x, y   scale
	labels []string // of the grid's rows
	gutter int
}

func (c Chart) plot(w, h int) (plot, bool) {
	e := c.extent()
	if e.empty() || h < 3 {
		return plot{}, false
	}
	p := plot{Chart: c, labels: make([]string, h-1), gutter: minGutter}
	var marks []mark
	p.y, marks = upright(e, h-1, c.Log)
	for _, m := range marks {
		p.labels[max(min(int(math.Round(p.y.place(m.value))), h-2), 0)] = m.label
		p.gutter = max(p.gutter, layout.Width(m.label))
	}
	w -= p.gutter + 1
	if w < 4 {
		return plot{}, false
	}
	p.grid, p.axis, p.x = newGrid(w, h-1), newGrid(w, 1), c.horizontal(2*w)
	return p, true
}

// Draw returns the chart as h lines of w cells, or nothing if it is empty or has no room.
func (c Chart) Draw(w, h int) []string {
	p, ok := c.plot(w, h)
	if !ok {
		return nil
	}
	p.drawAxis()
	p.drawGuides()
	for _, l := range c.Lines {
		p.drawLine(l)
	}
	for _, d := range p.markers(p.w / 3) {
		p.write(p.cellOf(d.At), p.rowOf(d.Value), d.Ink.Marker, d.Ink.Style)
	}
	p.drawLabels()

	lines := make([]string, 0, h)
	for y := p.h - 1; y >= 0; y-- {
		edge := "│"
		if p.labels[y] != "" {
			edge = "┤"
		}
		lines = append(lines, theme.Dim.Paint(layout.FitRight(p.labels[y], p.gutter))+theme.Faint.Paint(edge)+p.row(y))
	}
	return append(lines, layout.Spaces(p.gutter)+theme.Faint.Paint("╰")+p.axis.row(0))
}

// StepAt returns the step under cell x of the chart as it is drawn in w by h.
func (c Chart) StepAt(x, w, h int) int {
	p, ok := c.plot(w, h)
	if !ok {
		return c.From
	}
	return max(min(int(math.Round(p.x.value(float64(2*(x-p.gutter-1))+0.5))), c.To), c.From)
}

func (p plot) cellOf(step int) int { return int(math.Floor(math.Round(p.x.place(float64(step))) / 2)) }

func (p plot) rowOf(v float64) int { return int(math.Floor(math.Round(p.height(v)) / 4)) }

// height returns a value's place in dots.
func (p plot) height(v float64) float64 { return max(min(4*p.y.place(v)+1.5, 1e6), -1e6) }

func (p plot) drawAxis() {
	p.axis.write(0, 0, strings.Repeat("─", p.w), theme.Faint)
	start := func(step int, label string) int {
		return max(min(p.cellOf(step)-(layout.Width(label)-1)/2, p.w-layout.Width(label)), 0)
	}
	cursor, takenFrom, takenTo := "", -1, -1
	if p.Cursor != nil && p.Ticks == nil {
		cursor = layout.Count(*p.Cursor)
		takenFrom = start(*p.Cursor, cursor)
		takenTo = takenFrom + len(cursor)
	}
	free := 0
	for _, t := range p.ticks(p.w / 7) {
		from := start(t.At, t.Label)
		to := from + layout.Width(t.Label)
		if from < free || from <= takenTo && to >= takenFrom {
			continue
		}
		style := theme.Dim
		if p.Cursor != nil && *p.Cursor == t.At {
			style = theme.Key
		}
		p.axis.write(from, 0, t.Label, style)
		free = to + 1
	}
	p.axis.write(takenFrom, 0, cursor, theme.Key)
}

func (p plot) drawGuides() {
	for y := range p.h {
		for _, step := range p.Rules {
			p.put(p.cellOf(step), y, '┊', theme.Faint)
		}
	}
	for _, l := range p.Levels {
		if finite(l.Value) {
			p.write(0, p.rowOf(l.Value), strings.Repeat("┄", p.w), l.Ink.Style)
		}
	}
	for y := 0; y < p.h && p.Cursor != nil; y++ {
		p.put(p.cellOf(*p.Cursor), y, '│', theme.Faint)
	}
}

func (p plot) drawLine(l Line) {
	var before bucket
	joined := false
	l.Curve.buckets(p.x, func(b bucket) {
		x := int(math.Round(b.x))
		if joined && finite(b.first) {
			p.segment(before.x, p.height(before.last), b.x, p.height(b.first), l.Ink.Style, l.Dotted)
		}
		if !b.empty() {
			p.column(x, p.height(b.low), p.height(b.high), l.Ink.Style, l.Dotted)
		}
		if b.gap && x >= 0 {
			p.axis.put(x/2, 0, '!', theme.Warn)
		}
		before, joined = b, !b.gap
	})
}

// markers returns the dots in view: each line's end, its point at the cursor, and all its points if it is
// Marked and has no more than most.
func (c Chart) markers(most int) []Dot {
	var dots []Dot
	add := func(d Dot) {
		if finite(d.Value) && d.At >= c.From && d.At <= c.To {
			dots = append(dots, d)
		}
	}
	for _, l := range c.Lines {
		points := l.Curve.points
		from := max(len(points)-1, 0)
		if l.Marked && len(points) <= most {
			from = 0
		}
		for i := from; i < len(points); i++ {
			add(Dot{l.Ink, points[i].Step, l.Curve.value(i)})
		}
		if c.Cursor != nil {
			if at, ok := l.Curve.At(*c.Cursor); ok {
				add(Dot{l.Ink, at.Step, at.Value})
			}
		}
	}
	for _, d := range c.Dots {
		add(d)
	}
	return dots
}
