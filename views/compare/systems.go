package compare

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"ddro/eval"
	"ddro/views/layout"
	"ddro/views/systems"
	"ddro/views/theme"
)

// alpha is the level at which eval.Comparison.Verdict calls a difference real.
const alpha = 0.05

func signOf(c eval.Comparison) theme.Ink {
	switch {
	case c.PHolm < alpha && c.Delta > 0:
		return theme.Ink{Style: theme.Good, Marker: "↑"}
	case c.PHolm < alpha && c.Delta < 0:
		return theme.Ink{Style: theme.Bad, Marker: "↓"}
	}
	return theme.Ink{Style: theme.Warn, Marker: "≈"}
}

// spare is the order in which the metrics' columns give way.
var spare = map[string]int{"MRR@10": 1, "R@10": 1, "R@1": 3, "nDCG@10": 4, "MAP@10": 7, "R@5": 8, "P@10": 9}

// drawSystems lists every system's metrics and its test against the baseline, then the pair's deltas.
func (p *Pane) drawSystems(w, h int) []string {
	s := p.study
	name := 8
	for _, each := range s.report.Systems {
		name = max(name, min(layout.Width(each.Name)+2, w/4))
	}
	columns := []layout.Column{{Width: name}, {Title: "step", Width: 5, Right: true, Spare: 6}}
	for _, metric := range eval.Metrics {
		columns = append(columns, layout.Column{Title: metric, Width: 5, Right: true, Spare: spare[metric]})
		if metric == s.metric {
			columns[len(columns)-1].Spare = 0
		}
	}
	columns = append(columns,
		layout.Column{Title: "Δ", Width: 5, Right: true}, layout.Column{Title: "95% CI", Width: 12, Right: true, Spare: 2},
		layout.Column{Width: 15, Flex: true, Spare: 5},
		layout.Column{Title: "W/T/L", Width: 2*len(fmt.Sprint(s.sides[system].Queries)) + 4, Right: true, Spare: 1},
		layout.Column{Title: "p", Width: 7, Right: true})
	t := layout.NewTable(min(w-2, 190), columns...)
	titles := make([]string, len(columns))
	for i, c := range columns {
		titles[i] = theme.Dim.Paint(c.Title)
		if c.Title == s.metric {
			titles[i] = theme.Bold.Paint(c.Title)
		}
	}
	rows := p.cursors[systemsBox].Lines(w, h-2, len(s.report.Systems), p.Focused == systemsBox, func(i int) string {
		return t.Row(p.systemCells(s.report.Systems[i], t.Width(len(columns)-3))...)
	})
	deltas := []string{theme.Dim.Paint("Δ ") + p.world.Ink(s.sides[system].Name).Mark() + theme.Dim.Paint(" − ") + p.world.Ink(s.sides[baseline].Name).Mark(), ""}
	for _, metric := range eval.Metrics {
		deltas = append(deltas, delta(s.sides[system].Metrics[metric]-s.sides[baseline].Metrics[metric]))
	}
	return slices.Concat([]string{"  " + t.Row(titles...)}, rows, []string{"  " + t.Row(deltas...)})
}

func (p *Pane) systemCells(of eval.System, plot int) []string {
	s := p.study
	cells := []string{systems.Tag(p.world, of.Name), ""}
	if r, ok := p.world.Find(of.Name); ok && of.Step != nil && r.Run.Kind.TrainedHere() {
		cells[1] = theme.Dim.Paint(layout.Count(*of.Step))
	}
	for _, metric := range eval.Metrics {
		style := theme.Bold
		if slices.ContainsFunc(s.report.Systems, func(other eval.System) bool { return other.Metrics[metric] > of.Metrics[metric] }) {
			style = theme.Text
		}
		cells = append(cells, style.Paint(layout.Metric(of.Metrics[metric])))
	}
	low, high := 0.0, 0.0
	for _, c := range s.report.Comparisons {
		low, high = min(low, c.Low), max(high, c.High)
	}
	i := slices.IndexFunc(s.report.Comparisons, func(c eval.Comparison) bool { return c.System == of.Name })
	if i < 0 {
		return append(cells, "", theme.Dim.Paint("baseline"), interval(eval.Comparison{}, low, high, plot, p.world.Ink(of.Name)))
	}
	c, pValue := s.report.Comparisons[i], "<.001"
	if c.PHolm >= 0.001 {
		pValue = layout.Metric(math.Floor(1000*c.PHolm) / 1000) // Rounding up might carry it across alpha.
	}
	return append(cells, delta(c.Delta), theme.Dim.Paint(layout.Delta(c.Low)+", "+layout.Delta(c.High)),
		interval(c, low, high, plot, p.world.Ink(of.Name)), fmt.Sprintf("%d/%d/%d", c.Wins, c.Ties, c.Losses), pValue+" "+signOf(c).Mark())
}

// interval draws a confidence interval in w cells that run from low to high, over a line at no difference.
func interval(c eval.Comparison, low, high float64, w int, ink theme.Ink) string {
	if w < 3 || !(high > low) {
		return ""
	}
	at := func(v float64) int { return min(max(int(math.Round((v-low)/(high-low)*float64(w-1))), 0), w-1) }
	var line strings.Builder
	for x := range w {
		switch inside := x >= at(c.Low) && x <= at(c.High); {
		case x == at(c.Delta):
			line.WriteString(ink.Mark())
		case inside && x == at(0):
			line.WriteString(ink.Paint("┼"))
		case inside:
			line.WriteString(ink.Paint("─"))
		case x == at(0):
			line.WriteString(theme.Dim.Paint("┊"))
		default:
			line.WriteByte(' ')
		}
	}
	return line.String()
}
