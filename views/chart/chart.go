// Package chart draws curves: in braille dots for the terminal, and as SVG for paper.
package chart

import "ddro/views/theme"

// Chart is curves over a common range of steps.
type Chart struct {
	Title, XTitle string // for SVG; in the terminal the box has the title
	From, To      int
	Lines         []Line // later ones are drawn on top
	Levels        []Level
	Dots          []Dot
	Ticks         []Tick // in place of round numbers of steps
	Rules         []int  // steps at which a faint upright line stands
	Log           bool   // has no effect unless all values in view are positive
	Cursor        *int
}

// Line is a curve, which ends in its ink's marker.
type Line struct {
	Label  string
	Ink    theme.Ink
	Curve  *Curve
	Tag    string // a word to stand by its end, in the terminal
	Dotted bool
	Marked bool // each point has the marker, if there is room
}

// Level is a value to compare with, drawn across the chart.
type Level struct {
	Label string
	Ink   theme.Ink
	Value float64
}

// Dot is a marker on its own.
type Dot struct {
	Ink   theme.Ink
	At    int
	Value float64
}

// Tick is a label on the horizontal axis.
type Tick struct {
	At    int
	Label string
}

// extent returns the range of all values in view.
func (c Chart) extent() extent {
	e := nothing
	for _, l := range c.Lines {
		in := l.Curve.extent(l.Curve.search(c.From), l.Curve.search(c.To+1))
		if n := len(l.Curve.points); in.empty() && n > 0 && c.From < l.Curve.points[n-1].Step && c.To > l.Curve.points[0].Step {
			i := l.Curve.search(c.From)
			in = l.Curve.extent(max(i-1, 0), i+1) // the view lies between two points
		}
		e.merge(in)
	}
	for _, l := range c.Levels {
		e.add(l.Value)
	}
	for _, d := range c.Dots {
		e.add(d.Value)
	}
	// No run reaches these bounds, but one that diverges must not overflow the arithmetic of the axes.
	if !e.empty() {
		e.low, e.high = max(min(e.low, 1e100), -1e100), max(min(e.high, 1e100), -1e100)
	}
	return e
}

// Logarithmic reports whether the chart is drawn on a log scale.
func (c Chart) Logarithmic() bool { return c.Log && c.extent().low > 0 }

// Empty reports whether there is nothing in view to draw.
func (c Chart) Empty() bool { return c.extent().empty() }

func (c Chart) horizontal(columns int) scale {
	return scale{low: float64(c.From), high: float64(max(c.To, c.From+1)), length: float64(columns - 1)}
}
