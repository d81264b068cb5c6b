package tune

import (
	"fmt"
	"strings"

	"ddro/engine/run"
	"ddro/internal/sweep"
	"ddro/views/chart"
	"ddro/views/layout"
	"ddro/views/theme"
)

// The charts' titles, which are also their boxes' IDs.
const (
	scoreChart  = "MRR@10 against β"
	driftChart  = "Drift (KL)"
	scoreCurves = "Dev MRR@10 by step"
	driftCurves = "Drift by step"
)

// slot is the stretch of a chart's horizontal axis that one value of β has.
const slot = 100

var (
	bestInk = theme.Ink{Style: theme.Accent}
	lastInk = theme.Ink{Style: theme.Dim, Marker: "×"}
)

// chart draws the selected trial's family.
func (p *Pane) chart(title string) chart.Chart {
	family := p.family()
	c := chart.Chart{Title: title + ", exploratory"}
	if len(family) == 0 {
		return c
	}
	switch title {
	case scoreChart:
		p.againstBeta(&c, family, "best step", func(o sweep.Outcome) float64 { return o.Best })
		last := chart.Line{Label: "last step", Ink: lastInk, Curve: across(family, func(o sweep.Outcome) float64 { return o.Last }), Dotted: true, Marked: true}
		c.Lines = append([]chart.Line{last}, c.Lines...)
		for i, a := range family {
			for _, r := range a.seeds().Counted() {
				if best, _ := r.Best(); len(a.seeds().Counted()) > 1 {
					c.Dots = append([]chart.Dot{{Ink: theme.Ink{Style: a.ink().Style, Marker: "•"}, At: place(i), Value: best.Value}}, c.Dots...)
				}
			}
		}
		c.Levels = p.levels(family)
	case driftChart:
		p.againstBeta(&c, family, "last step", func(o sweep.Outcome) float64 { return o.Drift })
		if len(c.Dots) > 0 {
			c.Dots = append(c.Dots, chart.Dot{}) // unseen, at 0, so that small differences look small
		}
	case scoreCurves:
		p.byStep(&c, family, run.DevMRR)
		c.Levels = p.levels(family)
	case driftCurves:
		p.byStep(&c, family, run.DevKL)
	}
	return c
}

func place(i int) int { return i*slot + slot/2 }

// trained reports whether an arm has been checked since step 0.
func (a arm) trained() bool {
	runs := a.seeds().Counted()
	return len(runs) > 0 && len(runs[0].Series[run.DevMRR]) > 1
}

func across(family []arm, figure func(sweep.Outcome) float64) *chart.Curve {
	var points []run.Point
	for i, a := range family {
		if a.trained() {
			points = append(points, run.Point{Step: place(i), Value: figure(a.outcome())})
		}
	}
	return chart.NewCurve(points...)
}

func (p *Pane) againstBeta(c *chart.Chart, family []arm, label string, figure func(sweep.Outcome) float64) {
	c.XTitle, c.To = "β", len(family)*slot
	c.Lines = []chart.Line{{Label: label, Ink: bestInk, Curve: across(family, figure)}}
	for i, a := range family {
		at := place(i)
		c.Ticks = append(c.Ticks, chart.Tick{At: at, Label: strings.TrimPrefix(fmt.Sprintf("%g", a.beta()), "0")})
		if a.trained() {
			c.Dots = append(c.Dots, chart.Dot{Ink: a.ink(), At: at, Value: figure(a.outcome())})
		}
		if a.id == p.chosen {
			c.Cursor = &at
		}
	}
}

func (p *Pane) byStep(c *chart.Chart, family []arm, series string) {
	c.XTitle = "step"
	var onTop []chart.Line
	for _, a := range family {
		for _, r := range a.runs {
			line := chart.Line{Label: a.name, Ink: a.ink(), Curve: chart.NewCurve(r.Series[series]...)}
			if len(a.runs) > 1 {
				line.Label += fmt.Sprintf(", seed %d", r.Run.Settings.Seed)
			}
			c.To = max(c.To, r.Total)
			if a.id == p.chosen {
				onTop = append(onTop, line)
			} else {
				c.Lines = append(c.Lines, line)
			}
		}
	}
	c.Lines = append(c.Lines, onTop...)
}

// levels returns SFT and the control, on the dev queries and seeds of the selected trial.
func (p *Pane) levels(family []arm) []chart.Level {
	var levels []chart.Level
	for _, a := range family {
		if a.outcome().Seeds == 0 || levels != nil && a.id != p.chosen {
			continue
		}
		levels = []chart.Level{{Label: "sft", Ink: p.world.Ink("sft"), Value: a.outcome().Start}}
		if control, ok := p.control(a); ok {
			levels = append(levels, chart.Level{Label: "control", Ink: p.world.Ink("control"), Value: control.Best})
		}
	}
	return levels
}

func (p *Pane) chartBox(title string) layout.Node {
	box := layout.Box{ID: title, Title: title, Draw: func(w, h int) []string {
		p.drawn[title] = [2]int{w, h}
		c := p.chart(title)
		if c.Empty() {
			return layout.Empty(w, h, "", "It fills in as trials run; `r` starts them.")
		}
		return c.Draw(w, h)
	}}
	switch family := p.family(); {
	case len(family) == 0:
	case title == scoreChart:
		box.Right = bestInk.Paint("⠤⠤") + " best  " + lastInk.Mark() + " last"
	case title == driftChart:
		box.Right = "against β"
	case title == scoreCurves:
		box.Right = family[0].variant
	}
	return layout.Leaf(box)
}
