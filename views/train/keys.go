package train

import (
	"slices"
	"strconv"
	"strings"

	"ddro/engine/run"
	"ddro/internal/table"
	"ddro/views"
	"ddro/views/layout"
)

// Keys returns the pane's bindings.
func (p *Pane) Keys() []views.Binding {
	hasRun := func() bool { _, ok := p.selected(); return ok }
	do := func(f func(key string)) func(string) views.Intent {
		return func(key string) views.Intent { f(key); return nil }
	}
	return []views.Binding{
		{Keys: []string{"r"}, Help: "train SFT, DDRO and the control, or resume the run", Hint: "train", When: p.canStart, Do: p.start},
		{Keys: []string{"u"}, Help: "update the runs to the documents as they now are", Hint: "update", When: p.canUpdate, Do: func(string) views.Intent { return Update{} }},
		{Keys: []string{"x"}, Help: "save and stop the run, and those that wait for it", Hint: "stop", When: p.canStop, Do: p.stop},
		{Keys: []string{"U"}, Help: "move an older workspace to the current defaults; asks first", Hint: "new defaults", When: func() bool { return len(p.oldDefaults) > 0 }, Do: p.askToUpgrade},
		{Keys: []string{"D"}, Help: "delete the run, and those that depend on it; asks first", When: hasRun, Do: func(string) views.Intent { return PlanRemoval{p.chosen} }},
		views.Move("scroll the notes", do(p.about.Move), aboutBox),
		{Keys: layout.MoveKeys, Label: "j k g G", Help: "choose a run", When: hasRun, Do: p.move},
		{Keys: []string{" "}, Help: "overlay the run on the others, or take it off", Hint: "overlay", When: hasRun, Do: do(p.pin)},
		{Keys: []string{"h", "l", "left", "right", "H", "L", "shift+left", "shift+right"}, Label: "h l", Help: "move the cursor across all charts; H and L go faster", Hint: "cursor", When: hasRun, Do: do(func(key string) {
			p.moveCursor(map[string]float64{
				"h": -0.01, "left": -0.01, "l": 0.01, "right": 0.01, "H": -0.1, "shift+left": -0.1, "L": 0.1, "shift+right": 0.1,
			}[key])
		})},
		{Keys: []string{"s", "S"}, Help: "smooth more, or less", Hint: "smooth", When: hasRun, Do: do(func(key string) {
			p.smoothing = cycle(p.smoothing, key == "s", len(smoothings))
		})},
		{Keys: []string{"e"}, Help: "log scale, where all values are positive", Hint: "log", When: hasRun, Do: do(func(string) { p.log = !p.log })},
		{Keys: []string{"[", "]"}, Help: "the other pages of charts", When: func() bool { return p.pages > 1 }, Do: do(func(key string) {
			p.page = cycle(p.page, key == "]", p.pages)
		})},
		{Keys: []string{"i", "o"}, Help: "magnify the steps around the cursor, or draw back", When: hasRun, Do: do(func(key string) { p.magnify(key == "i") })},
		{Keys: []string{"esc"}, Help: "put the cursor away and show all steps", When: func() bool { return p.cursor != nil || p.window != nil }, Do: do(func(string) {
			p.cursor, p.window = nil, nil
		})},
		{Keys: []string{"enter"}, Help: "search with the run, in Explore", Hint: "search", When: func() bool { r, _ := p.selected(); return r.Saved }, Do: func(string) views.Intent {
			r, _ := p.selected()
			return views.Open{Pane: "Explore", System: r.Label}
		}},
	}
}

func cycle(i int, forward bool, n int) int {
	if forward {
		return (i + 1) % n
	}
	return (i + n - 1) % n
}

func (p *Pane) pin(string) {
	if p.pinned[p.chosen] {
		delete(p.pinned, p.chosen)
	} else {
		p.pinned[p.chosen] = true
	}
}

func (p *Pane) canStart() bool {
	r, ok := p.selected()
	return ok && p.world.Stalled(r) || !p.world.Working && !p.training() && !p.finished()
}

// finished reports whether today's settings have nothing left to train here.
func (p *Pane) finished() bool {
	control, ok := p.world.Find("control") // it is trained last, after SFT and DDRO
	return ok && !p.world.Stalled(control) && control.Outdated == ""
}

func (p *Pane) start(string) views.Intent {
	p.stay = false
	if r, ok := p.selected(); ok && r.State != run.Done && !r.Today() {
		return views.Start{IDs: []string{r.Run.ID}}
	}
	return views.Start{}
}

func (p *Pane) canStop() bool {
	r, ok := p.selected()
	return ok && r.Active() || p.training()
}

func (p *Pane) stop(string) views.Intent {
	r, ok := p.selected()
	if !ok || !r.Active() {
		r, _ = p.world.Training()
	}
	return views.Stop{IDs: []string{r.Run.ID}}
}

// Exportables returns the table of runs, and the focused chart (or else the first two) as SVG and as numbers.
func (p *Pane) Exportables() []views.Exportable {
	if _, ok := p.selected(); !ok {
		return nil
	}
	runs := views.TableExports("Runs", "runs", p.runsTable)
	if p.Focused != runsBox && p.Focused != aboutBox {
		return append(p.chartExports(panelNamed(p.Focused)), runs...)
	}
	exports := slices.Concat(runs, p.chartExports(panels[0]), p.chartExports(panels[1]))
	if failure := p.failure(); failure != "" && p.world.Crash != nil {
		words := strings.Join(append([]string{failure}, p.world.Crash.Excerpt...), "\n")
		exports = slices.Insert(exports, 0, views.TextExport("Crash report", words))
	}
	return exports
}

func (p *Pane) chartExports(of panel) []views.Exportable {
	stem := strings.NewReplacer("/", "-", "@", "", "_", "-").Replace(strings.ToLower(of.series[0].name))
	values := views.TableExports(of.title, stem, func() table.Table {
		t := table.Table{Header: []string{"run", "series", "step", "value"}}
		for _, r := range p.shown() {
			for _, s := range of.series {
				for _, point := range r.Series[s.name] {
					t.Rows = append(t.Rows, []string{r.Label, s.name, strconv.Itoa(point.Step), strconv.FormatFloat(point.Value, 'g', -1, 64)})
				}
			}
		}
		return t
	})
	return append([]views.Exportable{{Label: of.title, Format: "SVG", File: stem + ".svg", Write: p.chart(of).WriteSVG}},
		slices.DeleteFunc(values, func(o views.Exportable) bool { return o.Format != "CSV" })...)
}
