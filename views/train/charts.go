package train

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"ddro/engine/run"
	"ddro/views"
	"ddro/views/chart"
	"ddro/views/layout"
	"ddro/views/theme"
)

var smoothings = []float64{0, 0.8, 0.95, 0.99, 0.999}

type curveKey struct{ run, series string }

func (p *Pane) smoothingOf(of panel) float64 {
	if of.dev || of.exact {
		return 0
	}
	return smoothings[p.smoothing]
}

func (p *Pane) curve(r views.Run, of panel, name string) *chart.Curve {
	key := curveKey{r.Run.ID, name}
	if p.curves[key] == nil {
		p.curves[key] = &chart.Curve{}
	}
	p.curves[key].Update(r.Series[name], p.smoothingOf(of))
	return p.curves[key]
}

// lastStep is where the longest run in view will end, so that curves grow across a still axis.
func (p *Pane) lastStep() int {
	last := 1
	for _, r := range p.shown() {
		last = max(last, r.Step)
		if r.State != run.Done {
			last = max(last, min(r.Total, max(10*r.Step, 2000)))
		}
	}
	return last
}

func (p *Pane) span() (from, to int) {
	if p.window != nil {
		return p.window[0], p.window[1]
	}
	return 0, p.lastStep()
}

func (p *Pane) chart(of panel) chart.Chart {
	c := chart.Chart{Title: of.title, XTitle: "step", Log: p.log && !of.fraction, Cursor: p.cursor}
	if s := p.smoothingOf(of); s > 0 {
		c.Title += fmt.Sprintf(" (smoothed, %g)", s)
	}
	c.From, c.To = p.span()
	having := slices.DeleteFunc(p.shown(), func(r views.Run) bool { return len(r.Series[of.series[0].name]) == 0 })
	for _, r := range having {
		for i, s := range of.series {
			line := chart.Line{
				Label: strings.TrimSpace(r.Label + " " + s.label), Ink: r.Ink,
				Curve: p.curve(r, of, s.name), Marked: of.dev && s.sign == "",
			}
			if len(having) == 1 && s.sign != "" {
				line.Ink.Marker, line.Tag = s.sign, s.label
				if i > 0 {
					line.Ink.Style = theme.Dim
				}
			} else if i > 0 {
				line.Ink.Marker, line.Dotted = s.sign, true
			}
			c.Lines = append(c.Lines, line)
		}
	}
	if r, ok := p.selected(); ok {
		step := 0
		for _, stage := range r.Plan[:max(len(r.Plan)-1, 0)] {
			step += stage.Steps
			c.Rules = append(c.Rules, step)
		}
		checks := r.Series[of.series[0].name]
		if parent, ok := p.world.Find(r.Run.Parent); ok && r.Run.Kind != run.SFT && r.Run.Updates == "" &&
			of.dev && of.fraction && len(of.series) == 1 && len(checks) > 0 && checks[0].Step == 0 {
			c.Levels = []chart.Level{{Label: "sft", Ink: parent.Ink, Value: checks[0].Value}}
		}
	}
	return c
}

// charts lays out one page of the panels that suit the runs in view. The first two get a row to
// themselves.
func (p *Pane) charts(w, h int) layout.Node {
	shown := p.shown()
	suited := slices.DeleteFunc(slices.Clone(panels), func(each panel) bool { return !slices.ContainsFunc(shown, each.suits) })
	if len(suited) == 0 {
		suited = panels[:1]
	}
	across, down := max(min(w/38, 6), 1), max(min((h-1)/6, 2), min((h-1)/11, 4), 1)
	var rows [][]panel
	for rest, n := suited, min(across, 2); len(rest) > 0; n = across {
		// The last page's rows share what is left evenly.
		if free := down - len(rows)%down; len(rows) > 0 && len(rest) < free*across {
			n = max((len(rest)+free-1)/free, min(across, 2))
		}
		n = min(n, len(rest))
		rows, rest = append(rows, rest[:n]), rest[n:]
	}
	p.pages = (len(rows) + down - 1) / down
	p.page = min(p.page, p.pages-1)
	rows = rows[p.page*down : min((p.page+1)*down, len(rows))]

	nodes := make([]layout.Node, len(rows))
	for i, row := range rows {
		boxes := make([]layout.Node, len(row))
		for j, each := range row {
			boxes[j] = layout.Leaf(p.chartBox(each, w/len(row)))
		}
		if i == len(rows)-1 {
			boxes[0].Bottom = p.viewSettings()
			if p.pages > 1 {
				boxes[len(row)-1].Bottom = fmt.Sprintf("[ ] charts, page %d of %d", p.page+1, p.pages)
			}
		}
		nodes[i] = layout.Columns(boxes...).Weighted(3)
	}
	if p.page == 0 && len(rows) > 2 {
		nodes[0].Weight = 4
	}
	return layout.Rows(nodes...)
}

func (p *Pane) viewSettings() string {
	text := "not smoothed"
	if s := smoothings[p.smoothing]; s > 0 {
		text = fmt.Sprintf("smoothed %g", s)
	}
	if p.window != nil {
		text += " · magnified"
	}
	return text
}

func (p *Pane) chartBox(of panel, w int) layout.Box {
	c := p.chart(of)
	title := of.title
	if c.Logarithmic() && !c.Empty() {
		title += " (log)"
	}
	return layout.Box{ID: of.title, Title: title, Right: p.readout(of, c, w-layout.Width(title)-8), Draw: func(w, h int) []string {
		p.drawn[of.title] = [2]int{w, h}
		if !c.Empty() {
			return c.Draw(w, h)
		}
		r, _ := p.selected()
		switch {
		case len(c.Lines) > 0:
			return layout.Empty(w, h, "", "No numbers in view.")
		case r.Interrupted():
			return layout.Empty(w, h, "", "Nothing was logged; `r` trains.")
		case !r.Active():
			return layout.Empty(w, h, "", "This run has no such curve.")
		case of.dev:
			return layout.Empty(w, h, "", "Waiting for a dev check…")
		}
		return layout.Empty(w, h, "", "Waiting for the first step…")
	}}
}

// readout is the legend: each line's value at the cursor, or its latest. Where room is short the
// names go, and then the lines furthest back.
func (p *Pane) readout(of panel, c chart.Chart, room int) string {
	var named, bare []string
	for i, line := range c.Lines {
		step := math.MaxInt32
		if p.cursor != nil {
			step = *p.cursor
		}
		point, _ := line.Curve.At(step)
		value := layout.Figure(point.Value)
		if of.fraction && !math.IsNaN(point.Value) {
			value = layout.Metric(point.Value)
		}
		name := line.Label
		if len(c.Lines) == len(of.series) {
			name = of.series[i].label
		}
		named = append(named, line.Ink.Paint(strings.TrimSpace(line.Ink.Marker+" "+name))+" "+value)
		bare = append(bare, line.Ink.Mark()+" "+value)
	}
	if text := strings.Join(named, "  "); layout.Width(text) <= room {
		return text
	}
	for len(bare) > 1 && layout.Width(strings.Join(bare, " ")) > room {
		bare = bare[1:]
	}
	return strings.Join(bare, " ")
}

// moveCursor moves by a share of the view, and pans a magnified view to keep up.
func (p *Pane) moveCursor(share float64) {
	from, to := p.span()
	r, _ := p.selected()
	step := max(min(r.Step, to), from)
	if p.cursor != nil {
		step = *p.cursor + int(math.Copysign(max(math.Abs(share)*float64(to-from), 1), share))
		step = max(min(step, p.lastStep()), 0)
	}
	p.cursor = &step
	if p.window != nil {
		shift := min(step-from, 0) + max(step-to, 0)
		p.window = &[2]int{from + shift, to + shift}
	}
}

// magnify halves or doubles the steps in view, around the cursor or else the latest step.
func (p *Pane) magnify(in bool) {
	r, ok := p.selected()
	if !ok {
		return
	}
	from, to := p.span()
	width, centre := (to-from)*2, r.Step
	if in {
		width = max((to-from)/2, 8)
	}
	if p.cursor != nil {
		centre = *p.cursor
	}
	p.window = nil
	if last := p.lastStep(); width < last-1 {
		from = max(min(centre-width/2, last-width), 0)
		p.window = &[2]int{from, from + width}
	}
}
