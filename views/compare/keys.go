package compare

import (
	"slices"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/eval"
	"ddro/views"
	"ddro/views/beamtree"
	"ddro/views/querybox"
	"ddro/views/ranking"
	"ddro/views/systems"
)

// Keys returns the pane's bindings.
func (p *Pane) Keys() []views.Binding {
	idle := func() bool { return p.Typing() == nil && p.query.Collection != nil }
	busy := func() bool {
		return idle() && (p.scoring.busy || p.diagnosing.busy || p.sides[baseline].Busy() || p.sides[system].Busy())
	}
	choose := func(title string, side int) func(string) views.Intent {
		return func(string) views.Intent {
			return systems.Menu(p.world, title, p.pair()[side].System, func(name string) views.Intent { return p.choose(side, name) })
		}
	}
	return slices.Concat(p.splitKeys(), p.queryKeys(), []views.Binding{
		{Keys: []string{"r"}, Help: "choose the system", Hint: "system", When: idle, Do: choose("System", system)},
		{Keys: []string{"b"}, Help: "choose the baseline", Hint: "baseline", When: idle, Do: choose("Baseline", baseline)},
		{Keys: []string{"x"}, Help: "cancel scoring or a long search", When: busy, Do: func(string) views.Intent {
			return views.Batch{p.scoring.cancel(), p.diagnosing.cancel(), p.sides[baseline].Cancel(), p.sides[system].Cancel()}
		}},
		views.Move("move in a list, or scroll", func(key string) views.Intent { return p.move(p.Focused, key) }),
	})
}

func only(when func() bool, bindings []views.Binding) []views.Binding {
	for i, b := range bindings {
		bindings[i].When = func() bool { return when() && (b.When == nil || b.When()) }
	}
	return bindings
}

func (p *Pane) splitKeys() []views.Binding {
	studied := func() bool { return p.study != nil }
	relist := func(change func()) func(string) views.Intent {
		return func(string) views.Intent {
			change()
			p.cursors[queriesBox].Index = 0
			p.list()
			return nil
		}
	}
	return only(func() bool { return !p.single && p.query.Collection != nil }, []views.Binding{
		{Keys: []string{"enter"}, Help: "compare the system under the cursor with the baseline", Hint: "compare", Boxes: []string{systemsBox}, When: studied, Do: func(string) views.Intent {
			return p.choose(system, p.study.report.Systems[p.cursors[systemsBox].Index].Name)
		}},
		{Keys: []string{"enter"}, Help: "list the slice's queries", Hint: "list", Boxes: []string{slicesBox, causesBox}, When: studied, Do: func(string) views.Intent {
			p.takeSlice(p.Focused)
			p.Focused = queriesBox
			return nil
		}},
		{Keys: []string{"enter"}, Help: "open the chosen query", Hint: "open", When: func() bool { _, ok := p.chosenOutcome(); return ok }, Do: func(string) views.Intent { return p.openOutcome() }},
		{Keys: []string{"o"}, Help: "list gains first, or losses", Hint: "order", When: studied, Do: relist(func() { p.losses = !p.losses })},
		{Keys: []string{"w"}, Help: "find the cause of every miss", Hint: "causes", When: func() bool {
			return studied() && p.study.causes == nil && len(p.wantedCauses()) > 0
		}, Do: func(string) views.Intent {
			p.diagnosing.forget()
			return p.diagnosing.start(Diagnose{p.wantedCauses()})
		}},
		{Keys: []string{"m"}, Help: "test another metric", Hint: "metric", When: studied, Do: func(string) views.Intent {
			p.metric = eval.Metrics[(slices.Index(eval.Metrics, p.metric)+1)%len(eval.Metrics)]
			return p.refresh()
		}},
		{Keys: []string{"s"}, Help: "dev or test", Hint: "split", Do: func(string) views.Intent {
			p.split = map[string]string{corpus.Dev: corpus.Test, corpus.Test: corpus.Dev}[p.split]
			return p.refresh()
		}},
		{Keys: []string{"/"}, Help: "compare on a query of your own", Hint: "query", Do: func(string) views.Intent {
			intent := p.showQuery()
			p.Focused, p.query.Input.Yields = querybox.ID, ""
			p.query.Input.Set("")
			return intent
		}},
		{Keys: []string{"R"}, Help: "score again, after a failure or an edit to the file of slices", When: func() bool { return !p.scoring.busy }, Do: func(string) views.Intent {
			p.scoring.forget()
			return p.refresh()
		}},
		{Keys: []string{"esc"}, Help: "list the queries of all slices", When: func() bool { return studied() && p.slice != "" }, Do: relist(func() {
			p.slice, p.cursors[slicesBox].Index = "", 0
		})},
	})
}

func (p *Pane) queryKeys() []views.Binding {
	idle := func() bool { return p.Typing() == nil }
	back := func(string) views.Intent { return p.showSplit() }
	return only(func() bool { return p.single }, slices.Concat(
		[]views.Binding{
			{Keys: []string{"esc"}, Help: "back to the split, with no query", When: p.query.Blank, Do: back},
			{Keys: []string{"[", "]"}, Help: "the previous or next query of the list", Hint: "next", When: func() bool {
				o, ok := p.chosenOutcome()
				return idle() && ok && o.Split == p.query.Split && o.ID == p.query.ID
			}, Do: func(key string) views.Intent {
				p.cursors[queriesBox].Move(map[string]string{"[": "up", "]": "down"}[key], len(p.study.listed))
				o, _ := p.chosenOutcome()
				p.query.Set(o.Judged)
				return p.ask()
			}},
		},
		p.query.Keys(p, rankingBoxes[system], p.ask),
		p.player.Keys(func() bool { return idle() && (p.trees || !p.small) }),
		[]views.Binding{
			{Keys: []string{"t"}, Help: "the beam trees, or the rankings, on a small screen", Hint: "trees", When: func() bool { return idle() && p.small }, Do: func(string) views.Intent {
				p.trees, p.Focused = !p.trees, rankingBoxes[system]
				if p.trees {
					p.Focused = treeBoxes[system]
					if p.sides[system].Tree == nil {
						p.Focused = treeBoxes[baseline]
					}
				}
				return nil
			}},
			{Keys: []string{"w"}, Help: "why missed? the chosen document, in Explore", Hint: "why", When: func() bool { _, ok := p.sides[p.side()].Chosen(); return idle() && ok }, Do: func(string) views.Intent {
				l := &p.sides[p.side()]
				r, _ := l.Chosen()
				return views.Open{Pane: "Explore", Query: l.Shown.Query, QueryID: l.Shown.ID, Doc: r.Doc, System: l.Shown.System}
			}},
			{Keys: []string{"esc"}, Help: "back to the split", Hint: "split", When: idle, Do: back},
		},
		ranking.BeamKeys(p.width, func(beams config.Beams) views.Intent { p.beams = beams; return p.ask() }),
		beamtree.Keys(p.focusedTree, func() views.Intent { return p.treeMoved(p.side()) }, treeBoxes...),
	))
}

// side gives the side that has the focus.
func (p *Pane) side() int {
	if p.Focused == rankingBoxes[baseline] || p.Focused == treeBoxes[baseline] {
		return baseline
	}
	return system
}

// width gives the beam width in force, or 0 where neither side has a beam.
func (p *Pane) width() config.Beams {
	for _, side := range []int{system, baseline} {
		if p.sides[side].Tree != nil && p.beams == 0 {
			return p.sides[side].Answer.Options.Beams
		}
	}
	return p.beams
}
