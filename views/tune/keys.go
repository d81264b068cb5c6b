package tune

import (
	"fmt"
	"slices"
	"strings"

	"ddro/engine/config"
	"ddro/engine/run"
	"ddro/internal/sweep"
	"ddro/views"
)

// Lane lets different trials be queued at once.
func (q Queue) Lane() string { return fmt.Sprint(q.Trials) }

// Keys returns the pane's bindings.
func (p *Pane) Keys() []views.Binding {
	do := func(f func(key string)) func(string) views.Intent {
		return func(key string) views.Intent { f(key); return p.refresh() }
	}
	when := func(wanted func(arm) bool) func() bool {
		return func() bool { a, ok := p.selected(); return ok && wanted(a) }
	}
	with := func(f func(arm) views.Intent) func(string) views.Intent {
		return func(string) views.Intent { a, _ := p.selected(); return f(a) }
	}
	editing := func() bool { return p.form.input != nil }
	isTrial := func(a arm) bool { return a.kind == run.DDRO }
	form, writeHint := []string{formBox}, ""
	if p.winner != "" {
		writeHint = "write ★"
	}
	return []views.Binding{
		{Keys: []string{"enter"}, Help: "keep what was typed: one value, or several for a grid", Hint: "keep", When: editing, Do: func(string) views.Intent {
			return views.Batch{p.form.commit(), p.refresh()}
		}},
		{Keys: []string{"esc"}, Help: "drop what was typed", Hint: "cancel", When: editing, Do: do(func(string) { p.form.input = nil })},
		{Keys: []string{"r"}, Help: "run a trial for each combination of the form's values", Hint: "run", Do: p.run},
		{Keys: []string{"b"}, Help: "type a β, or several", Hint: "type β", Do: do(func(string) {
			p.Focused, p.form.cursor.Index = formBox, 0
			p.form.edit()
		})},
		views.Move("choose a setting", do(p.form.move), formBox),
		{Keys: []string{"h", "l", "left", "right"}, Label: "h l", Help: "step through the setting's usual values", Hint: "change", Boxes: form, Do: do(func(key string) {
			p.form.step(key == "l" || key == "right")
		})},
		{Keys: []string{"enter"}, Help: "type the setting's values", Hint: "type", Boxes: form, Do: do(func(string) { p.form.edit() })},
		{Keys: []string{"d"}, Help: "put all but β back to ddro.toml's", Boxes: form, Do: do(func(string) { p.form.reset() })},
		views.Move("scroll the notes", do(p.notes.Move), notesBox),
		views.Move("choose a trial", do(p.move)),
		{Keys: []string{"x"}, Help: "cancel the trial", Hint: "cancel", When: when(func(a arm) bool { return a.lead().Active() }), Do: with(func(a arm) views.Intent {
			return views.Stop{IDs: ids(a.where(views.Run.Active))}
		})},
		{Keys: []string{"X"}, Help: "cancel all trials", When: func() bool { return len(p.active()) > 0 }, Do: func(string) views.Intent { return views.Stop{IDs: p.active()} }},
		{Keys: []string{"R"}, Help: "resume the trial", Hint: "resume", When: when(p.stalled), Do: with(func(a arm) views.Intent {
			return views.Start{IDs: ids(a.runs)}
		})},
		{Keys: []string{"w"}, Help: "write the winner, ★, to ddro.toml", Hint: writeHint, When: when(func(arm) bool { return true }), Do: p.adoptWinner},
		{Keys: []string{"W"}, Help: "write the chosen trial to ddro.toml", When: when(isTrial), Do: with(p.adopt)},
		{Keys: []string{"p"}, Help: "promote a short trial to a full run", Hint: "promote", When: when(func(a arm) bool { return a.short(p.world.Config) }), Do: with(p.promote)},
		{Keys: []string{"c"}, Help: "train the trial's control: SFT for as many steps", When: when(isTrial), Do: with(func(a arm) views.Intent { return TrainControls{ids(a.runs)} })},
		{Keys: []string{"enter"}, Help: "compare the trial with SFT", Hint: "compare", When: when(func(a arm) bool { return a.kind != run.SFT && a.runs[0].Saved }), Do: with(func(a arm) views.Intent {
			parent, _ := p.world.Find(a.runs[0].Run.Parent)
			return views.Open{Pane: "Compare", System: a.runs[0].Label, Against: parent.Label}
		})},
		{Keys: []string{"t"}, Help: "show the trial's curves in Train", When: when(func(arm) bool { return true }), Do: with(func(a arm) views.Intent {
			return views.Open{Pane: "Train", System: a.lead().Label}
		})},
	}
}

func (p *Pane) run(string) views.Intent {
	trials := p.form.trials()
	if trials == nil {
		return views.Say{Text: fmt.Sprintf("That is over %d trials; give fewer values", maxTrials), Failed: true}
	}
	p.Focused, p.stay = trialsBox, false
	return Queue{trials}
}

// stalled reports whether an arm is unfinished, with no trainer that will come to it.
func (p *Pane) stalled(a arm) bool { return slices.ContainsFunc(a.runs, p.world.Stalled) }

func (p *Pane) active() []string {
	var active []string
	for _, a := range p.arms {
		if a.kind == run.DDRO {
			active = append(active, ids(a.where(views.Run.Active))...)
		}
	}
	return active
}

// recipe returns β and the other settings in which a trial differs from ddro.toml, without its budget.
func (p *Pane) recipe(a arm) []string {
	its := a.settings()
	its.DDRO.Steps, its.DDRO.DevQueries = p.world.Config.DDRO.Steps, p.world.Config.DDRO.DevQueries
	assignments := []string{fmt.Sprintf("%s=%g", betaKey, a.beta())}
	for _, key := range config.Diff(p.world.Config, its) {
		if value, _ := its.Get(key); strings.HasPrefix(key, "ddro.") && key != betaKey {
			assignments = append(assignments, key+"="+value)
		}
	}
	return assignments
}

func (p *Pane) promote(a arm) views.Intent {
	var q Queue
	for _, r := range a.runs {
		q.Trials = append(q.Trials, append(p.recipe(a), fmt.Sprintf("%s=%d", sweep.SeedKey, r.Run.Settings.Seed)))
	}
	p.stay = false
	return q
}

func (p *Pane) adopt(a arm) views.Intent {
	var changes []string
	for _, assignment := range p.recipe(a) {
		key, value, _ := strings.Cut(assignment, "=")
		before, _ := p.world.Config.Get(key)
		changes = append(changes, fmt.Sprintf("%s = %s (it was %s)", key, compact(value), compact(before)))
	}
	p.written = strings.Join(changes, ", ")
	return Adopt{p.recipe(a)}
}

func (p *Pane) adoptWinner(string) views.Intent {
	i := slices.IndexFunc(p.arms, func(a arm) bool { return a.id == p.winner })
	if i < 0 {
		return views.Say{Text: "No finished trial has improved on SFT; W writes the chosen one anyway"}
	}
	return p.adopt(p.arms[i])
}

// Exportables returns the table of trials and the charts, the focused one first.
func (p *Pane) Exportables() []views.Exportable {
	if len(p.family()) == 0 {
		return nil
	}
	exports := views.TableExports("Trials", "trials", p.trialsTable)
	for _, each := range [][2]string{{scoreChart, "beta-mrr"}, {driftChart, "beta-drift"}, {scoreCurves, "trials-mrr"}, {driftCurves, "trials-drift"}} {
		at := len(exports)
		if p.Focused == each[0] {
			at = 0
		}
		exports = slices.Insert(exports, at, views.Exportable{Label: each[0], Format: "SVG", File: each[1] + ".svg", Write: p.chart(each[0]).WriteSVG})
	}
	return exports
}
