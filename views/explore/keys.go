package explore

import (
	"slices"

	"ddro/engine/config"
	"ddro/views"
	"ddro/views/beamtree"
	"ddro/views/layout"
	"ddro/views/ranking"
	"ddro/views/systems"
)

func (p *Pane) searchKeys() []views.Binding {
	idle := func(also func() bool) func() bool { return func() bool { return p.Typing() == nil && also() } }
	always := func() bool { return true }
	chosen := func() bool { _, ok := p.lookup.Chosen(); return ok }
	asked := func() bool { return !p.query.Blank() }
	explains := func() bool { return p.lookup.Tree != nil }
	busy := func() bool { return p.lookup.Busy() || p.why.busy }
	move := func(help string, boxes ...string) views.Binding {
		return views.Move(help, func(key string) views.Intent { return p.move(p.Focused, key) }, boxes...)
	}
	return slices.Concat(
		[]views.Binding{{Keys: []string{"x", "esc"}, Label: "x", Help: "cancel a long search", When: idle(busy), Do: func(string) views.Intent {
			return views.Batch{p.lookup.Cancel(), p.why.cancel()}
		}}},
		p.query.Keys(p, resultsBox, p.ask),
		[]views.Binding{
			{Keys: []string{"w"}, Help: "why missed? the relevant document, or the chosen one", Hint: "why missed", When: idle(explains), Do: p.toggleWhy},
			{Keys: []string{"W"}, Help: "why missed? any document", When: idle(explains), Do: p.openPicker},
			{Keys: []string{"b"}, Help: "search with the beam width that keeps the document", Hint: "widen", When: idle(func() bool { return p.why.remedy() != 0 }), Do: func(string) views.Intent {
				return p.setBeams(p.why.remedy())
			}},
			{Keys: []string{"u"}, Help: "guide the beam by terms, or search with the model alone again", Hint: "guide", When: idle(p.canGuide), Do: p.toggleGuide},
			{Keys: []string{"n", "N"}, Help: "the next or previous judged query that the run misses", Hint: "next miss", When: idle(p.hasJudged), Do: p.findMiss},
		},
		p.spellingKeys(),
		p.pickerKeys(),
		p.player.Keys(idle(always)),
		ranking.BeamKeys(p.width, p.setBeams),
		beamtree.Keys(func() *beamtree.Tree { return p.lookup.Tree }, p.treeMoved, treeBox),
		[]views.Binding{
			move("choose a result or a query", resultsBox, recentBox),
			move("scroll", documentBox, whyBox),
			{Keys: []string{"enter"}, Help: "ask the chosen query", Hint: "ask", Boxes: []string{resultsBox, recentBox}, When: p.inQueries, Do: func(string) views.Intent { return p.askRecent() }},
			{Keys: []string{"enter", "l", "right"}, Label: "enter", Help: "go to the result's branch of the tree", Boxes: []string{resultsBox}, When: explains, Do: func(string) views.Intent {
				p.Focused = treeBox
				return nil
			}},
			{Keys: []string{"r"}, Help: "search with another run, or BM25", Hint: "run", When: idle(always), Do: func(string) views.Intent {
				return systems.Menu(p.world, "Search with", p.checkpoint().System, func(system string) views.Intent {
					p.system = system
					return p.ask()
				})
			}},
			{Keys: []string{"c"}, Help: "compare two runs on this query", When: idle(asked), Do: func(string) views.Intent {
				return views.Open{Pane: "Compare", Query: p.searched().Text, QueryID: p.searched().ID}
			}},
			{Keys: []string{"d"}, Help: "open the chosen document in Data", When: idle(chosen), Do: func(string) views.Intent {
				r, _ := p.lookup.Chosen()
				return views.Open{Pane: "Data", Doc: r.Doc}
			}},
			{Keys: []string{"esc"}, Help: "close the verdict", When: idle(func() bool { return p.why.open }), Do: func(string) views.Intent { return p.closeWhy() }},
		},
	)
}

// width gives the beam width in force, or 0 where there is no beam.
func (p *Pane) width() config.Beams {
	switch {
	case !systems.Generative(p.world, p.checkpoint().System):
		return 0
	case p.beams != 0:
		return p.beams
	case p.own != 0:
		return p.own
	}
	return p.world.Config.Search.Beams
}

func (p *Pane) setBeams(beams config.Beams) views.Intent {
	p.beams = beams
	return p.ask()
}

// inQueries reports whether the focus is on a list of queries, as the results' box is before any is asked.
func (p *Pane) inQueries() bool {
	return (p.Focused == recentBox || p.blank()) && len(p.queries()) > 0
}

func (p *Pane) move(box, key string) views.Intent {
	switch {
	case box == pickerBox:
		p.picker.Cursor.Move(key, p.picker.Len())
	case box == recentBox || box == resultsBox && p.blank():
		p.recent.Move(key, len(p.queries()))
	case box == resultsBox && p.lookup.Cursor.Move(key, len(p.lookup.Rows)):
		return p.resultMoved()
	case box == treeBox && p.lookup.Tree != nil:
		p.lookup.Tree.Move(key)
		return p.treeMoved()
	case box == documentBox:
		p.reader.Scroll.Move(key)
	case box == whyBox:
		p.why.scroll.Move(key)
	}
	return nil
}

func (p *Pane) click(c views.Click) views.Intent {
	switch {
	case c.Box == pickerBox && p.picker.Cursor.Click(c.Y-1, p.picker.Len()):
		return p.closePicker("enter")
	case c.Box == recentBox || c.Box == resultsBox && p.blank():
		if p.recent.Click(c.Y, len(p.queries())) {
			return p.askRecent()
		}
	case c.Box == resultsBox && p.lookup.Cursor.Click(c.Y, len(p.lookup.Rows)):
		return p.resultMoved()
	case c.Box == treeBox && p.lookup.Tree != nil:
		p.lookup.Tree.Click(c.Y)
		return p.treeMoved()
	}
	return nil
}

func (p *Pane) resultMoved() views.Intent {
	p.moved = true
	p.lookup.Point()
	return p.follow()
}

// treeMoved chooses the document under the tree's cursor, once there is only one beneath it.
func (p *Pane) treeMoved() views.Intent {
	doc, only := p.lookup.Tree.Doc()
	if !only {
		return nil
	}
	p.moved = true
	p.lookup.Choose(p.query.Collection, doc)
	return p.follow()
}

func (p *Pane) pickerKeys() []views.Binding {
	box := []string{pickerBox}
	arrows := slices.DeleteFunc(slices.Clone(layout.MoveKeys), func(key string) bool { return len(key) == 1 })
	return []views.Binding{
		{Keys: []string{"enter"}, Help: "explain the document found", Hint: "explain", Boxes: box, Do: p.closePicker},
		{Keys: arrows, Label: "↑ ↓", Help: "choose among the documents found", Hint: "choose", Boxes: box, Do: func(key string) views.Intent { return p.move(pickerBox, key) }},
		{Keys: []string{"esc"}, Help: "go back to the results", Hint: "back", Boxes: box, Do: p.closePicker},
	}
}

func (p *Pane) openPicker(string) views.Intent {
	p.Focused = pickerBox
	return p.picker.Clear()
}

func (p *Pane) closePicker(key string) views.Intent {
	doc, ok := p.picker.Chosen()
	if key == "enter" && !ok {
		return nil
	}
	p.Focused = resultsBox
	if key != "enter" {
		return p.picker.Clear()
	}
	return views.Batch{p.picker.Clear(), p.pick(doc)}
}

// Exportables returns the ranking, the tree, the verdict and the document, the focused one first.
func (p *Pane) Exportables() []views.Exportable {
	exports := map[string][]views.Exportable{resultsBox: p.lookup.RankingExports(), treeBox: p.lookup.TreeExports(), whyBox: p.why.exports()}
	if r, ok := p.lookup.Chosen(); ok {
		exports[documentBox] = p.query.Collection.DocumentExports(r.Index, r.Docid)
	}
	return views.FocusedFirst(exports, p.Focused, resultsBox, treeBox, whyBox, documentBox)
}
